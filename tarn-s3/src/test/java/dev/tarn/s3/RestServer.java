package dev.tarn.s3;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

/** Iceberg's own REST catalog server, in this process, over its JDBC catalog in a file. */
final class RestServer implements AutoCloseable {
  private final Server jetty =
      new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
  private final JdbcCatalog catalog;

  private RestServer(Path folder, String location, FileIO io) throws Exception {
    catalog = new JdbcCatalog(properties -> io, null, true);
    catalog.initialize(
        "rest",
        Map.of(
            "uri",
            "jdbc:sqlite:" + Files.createDirectories(folder).resolve("rest.db"),
            "clients",
            "1",
            "jdbc.schema-version",
            "V1",
            "warehouse",
            location));
    ServletContextHandler context = new ServletContextHandler();
    context.addServlet(
        new ServletHolder(new RESTCatalogServlet(new RESTCatalogAdapter(catalog))), "/*");
    jetty.setHandler(context);
    jetty.start();
  }

  /** Starts a server that keeps metadata below a location, which it reaches through {@code io}. */
  static RestServer start(Path folder, String location, FileIO io) throws Exception {
    return new RestServer(folder, location, io);
  }

  int port() {
    return ((ServerConnector) jetty.getConnectors()[0]).getLocalPort();
  }

  /** The keys of tarn.yaml that put a warehouse's catalog here. */
  Map<String, String> settings() {
    return Map.of("catalog.uri", "http://127.0.0.1:" + port());
  }

  /** The catalog behind the server, for a test to act as another engine. */
  JdbcCatalog catalog() {
    return catalog;
  }

  @Override
  public void close() throws Exception {
    try (catalog) {
      jetty.stop();
    }
  }
}
