package dev.tarn.kudulocal;

import dev.tarn.servers.ServerProcess;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kudu.client.KuduClient;

/** A real Kudu master and its tablet servers, as child processes that listen on loopback only. */
public final class LocalKudu implements AutoCloseable {
  private static final String LOOPBACK = "127.0.0.1";

  // By default Kudu listens on every interface, and asks cloud metadata services about its clock.
  private static final List<String> FLAGS =
      List.of(
          "--unlock_unsafe_flags",
          "--unlock_experimental_flags",
          "--time_source=system_unsync",
          "--wall_clock_jump_detection=disabled",
          "--webserver_interface=" + LOOPBACK,
          "--logtostderr",
          "--enable_minidumps=false",
          "--never_fsync",
          "--fs_wal_dir_reserved_bytes=0",
          "--fs_data_dirs_reserved_bytes=0",
          "--log_preallocate_segments=false");

  private final Path folder;
  private final List<String> flags;
  private final Map<String, String> environment;
  private final List<Server> servers = new CopyOnWriteArrayList<>();
  private final Thread killer = new Thread(this::stop);

  private record Server(ServerProcess process, int webPort) {
    int port() {
      return process.port();
    }
  }

  private LocalKudu(List<String> flags, Map<String, String> environment) throws IOException {
    this.folder = Files.createTempDirectory("kudu-cluster");
    this.flags = flags;
    this.environment = environment;
    Runtime.getRuntime().addShutdownHook(killer);
  }

  /** Kudu's binaries are published for Linux on x86_64 alone. */
  public static boolean runsHere() {
    return System.getProperty("os.name").equals("Linux")
        && System.getProperty("os.arch").equals("amd64");
  }

  /** Starts a cluster whose tables have a replica on each tablet server, so 1 or 3. */
  public static LocalKudu start(int tabletServers) {
    return start(tabletServers, List.of(), Map.of());
  }

  /** The same, with further flags and environment variables for each server. */
  public static LocalKudu start(
      int tabletServers, List<String> flags, Map<String, String> environment) {
    try {
      LocalKudu cluster = new LocalKudu(flags, environment);
      cluster.spawn("kudu-master", "--default_num_replicas=" + tabletServers, "Generated new TSK");
      for (int i = 0; i < tabletServers; i++) {
        cluster.spawn(
            "kudu-tserver",
            "--tserver_master_addrs=" + cluster.masters(),
            "sending a full tablet report");
      }
      return cluster;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String masters() {
    return LOOPBACK + ":" + servers.get(0).port();
  }

  /** A plain client, which the caller closes. */
  public KuduClient client() {
    return new KuduClient.KuduClientBuilder(masters()).build();
  }

  /** The ports of the tablet servers, in the order of their numbers. */
  public List<Integer> tabletServerPorts() {
    return servers.stream().skip(1).map(Server::port).toList();
  }

  /** A page of a tablet server's own web interface, such as {@code /metrics}. */
  public String page(int tabletServer, String path) throws IOException {
    URI page =
        URI.create("http://" + LOOPBACK + ":" + servers.get(tabletServer + 1).webPort() + path);
    try (InputStream content = page.toURL().openStream()) {
      return new String(content.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  /** Ends a tablet server without warning, as a power cut would. */
  public void kill(int tabletServer) {
    servers.get(tabletServer + 1).process().close();
  }

  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(killer);
    stop();
  }

  private void stop() {
    servers.forEach(server -> server.process().close());
    Binaries.delete(folder);
  }

  /** The log tells when a server is ready, since a secured one would answer no plain client. */
  private void spawn(String program, String flag, String whenReady) throws IOException {
    Path home = Binaries.home();
    Server server =
        new Server(
            new ServerProcess(folder.resolve("server-" + servers.size())),
            ServerProcess.freePort());
    ServerProcess process = server.process();
    List<String> command = new ArrayList<>(List.of(home.resolve("bin/" + program).toString()));
    command.addAll(flags);
    command.addAll(FLAGS);
    command.addAll(
        List.of(
            flag,
            "--fs_wal_dir=" + process.folder().resolve("data"),
            "--log_dir=" + process.folder(),
            "--rpc_bind_addresses=" + LOOPBACK + ":" + server.port(),
            "--webserver_port=" + server.webPort()));
    environment.forEach(process::setVariable);
    process.setVariable("LD_LIBRARY_PATH", home.resolve("lib").toString());
    process.setVariable("SASL_PATH", home.resolve("lib/sasl2").toString());
    servers.add(server);
    process.start(
        command,
        () ->
            process.log().lines().filter(line -> line.contains(whenReady)).findAny().orElseThrow());
  }
}
