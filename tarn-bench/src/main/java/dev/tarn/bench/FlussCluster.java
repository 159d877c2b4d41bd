package dev.tarn.bench;

import dev.tarn.servers.ServerProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.fluss.client.Connection;
import org.apache.fluss.client.ConnectionFactory;
import org.apache.fluss.config.Configuration;

/** ZooKeeper, a Fluss coordinator and one tablet server on loopback, with default settings. */
final class FlussCluster implements AutoCloseable {
  // The client's version in pom.xml.
  private static final String VERSION = "0.9.1-incubating";

  private final Path folder;
  private final Path jar;
  private final ServerProcess zooKeeper;
  private final ServerProcess coordinator;
  private final ServerProcess tablets;

  private FlussCluster(Path folder) throws IOException, InterruptedException {
    this.folder = folder;
    this.jar = fetchServer();
    this.zooKeeper = new ServerProcess(folder.resolve("zookeeper"));
    this.coordinator = new ServerProcess(folder.resolve("coordinator"));
    this.tablets = new ServerProcess(folder.resolve("tablets"));
  }

  static FlussCluster start(Path folder) throws IOException, InterruptedException {
    FlussCluster cluster = new FlussCluster(folder);
    try {
      cluster.startServers();
      return cluster;
    } catch (IOException | RuntimeException e) {
      cluster.close();
      throw e;
    }
  }

  Connection connect() {
    Configuration settings = new Configuration();
    settings.setString("bootstrap.servers", "127.0.0.1:" + coordinator.port());
    return ConnectionFactory.createConnection(settings);
  }

  /** The jar has 86 MB, so the build leaves it to the first run. */
  private static Path fetchServer() throws IOException, InterruptedException {
    Path jar = Path.of("tarn-bench/target/fluss-server-" + VERSION + ".jar").toAbsolutePath();
    if (!Files.exists(jar)) {
      List<String> command =
          List.of(
              "mvn",
              "-B",
              "-q",
              "-N",
              "dependency:copy",
              "-Dartifact=org.apache.fluss:fluss-server:" + VERSION,
              "-DoutputDirectory=" + jar.getParent());
      if (new ProcessBuilder(command).inheritIO().start().waitFor() != 0) {
        throw new IllegalStateException("Cannot fetch Fluss's server: " + command + " failed");
      }
    }
    return jar;
  }

  private void startServers() throws IOException {
    // ZooKeeper looks up this machine's name. With a hosts file of its own, a JVM asks no DNS.
    Files.writeString(Files.createDirectories(folder).resolve("hosts"), "127.0.0.1 localhost\n");
    Path zooSettings =
        Files.write(
            folder.resolve("zoo.cfg"),
            List.of(
                "dataDir=" + zooKeeper.folder(),
                "clientPortAddress=127.0.0.1",
                "clientPort=" + zooKeeper.port(),
                "admin.enableServer=false"));
    startJava(
        zooKeeper,
        "org.apache.fluss.shaded.zookeeper3.org.apache.zookeeper.server.ZooKeeperServerMain",
        zooSettings.toString());
    startFluss(coordinator, "org.apache.fluss.server.coordinator.CoordinatorServer");
    startFluss(tablets, "org.apache.fluss.server.tablet.TabletServer");
  }

  private void startFluss(ServerProcess server, String mainClass) throws IOException {
    Files.write(
        Files.createDirectories(server.folder()).resolve("server.yaml"),
        List.of(
            "zookeeper.address: 127.0.0.1:" + zooKeeper.port(),
            "bind.listeners: FLUSS://127.0.0.1:" + server.port(),
            "data.dir: " + server.folder().resolve("data"),
            "remote.data.dir: " + folder.resolve("remote"),
            "tablet-server.id: 0"));
    startJava(server, mainClass, "--configDir", server.folder().toString());
  }

  private void startJava(ServerProcess server, String... mainAndArguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "-Djdk.net.hosts.file=" + folder.resolve("hosts"),
                "-Djava.io.tmpdir=" + server.folder(),
                "-cp",
                jar.toString()));
    command.addAll(List.of(mainAndArguments));
    server.start(
        command,
        () -> {
          try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
            return socket.isConnected();
          }
        });
  }

  @Override
  public void close() {
    tablets.close();
    coordinator.close();
    zooKeeper.close();
  }
}
