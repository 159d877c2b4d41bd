package dev.tarn.spark;

import static java.util.stream.Collectors.joining;

import dev.tarn.servers.ServerProcess;
import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** A standalone master and its workers, each a process. */
final class StandaloneCluster implements AutoCloseable {
  private final Path folder;
  private final ServerProcess master;
  private final List<ServerProcess> workers = new ArrayList<>();

  StandaloneCluster(Path folder) {
    this.folder = folder;
    this.master = new ServerProcess(folder.resolve("master"));
    start(master, "master.Master", "127.0.0.1", List.of());
  }

  String url() {
    return "spark://127.0.0.1:" + master.port();
  }

  /** Each has a loopback address of its own, since Spark speculates only on another host. */
  void addWorker() {
    ServerProcess worker = new ServerProcess(folder.resolve("worker-" + workers.size()));
    workers.add(worker);
    start(
        worker,
        "worker.Worker",
        "127.0.0." + workers.size(),
        List.of("-c", "1", "-m", "1g", "-d", worker.folder().resolve("work").toString(), url()));
  }

  /** What the live executors have logged, by their process ids. */
  Map<Long, String> executorLogs() {
    Map<Long, String> logs = new HashMap<>();
    for (ServerProcess worker : workers) {
      for (ProcessHandle executor :
          ProcessHandle.of(worker.pid()).orElseThrow().children().toList()) {
        List<String> arguments = List.of(executor.info().arguments().orElse(new String[0]));
        int application = arguments.indexOf("--app-id");
        if (application >= 0) {
          Path log =
              worker
                  .folder()
                  .resolve("work")
                  .resolve(arguments.get(application + 1))
                  .resolve(arguments.get(arguments.indexOf("--executor-id") + 1))
                  .resolve("stderr");
          logs.put(executor.pid(), read(log));
        }
      }
    }
    return logs;
  }

  /** Kills the first executor whose log shows something, and says whether there was one. */
  boolean killExecutor(BiPredicate<Long, String> shows) {
    return executorLogs().entrySet().stream()
        .filter(log -> shows.test(log.getKey(), log.getValue()))
        .findFirst()
        .flatMap(log -> ProcessHandle.of(log.getKey()))
        .map(ProcessHandle::destroyForcibly)
        .orElse(false);
  }

  /** What all executors have logged, the dead ones too. */
  String history() throws IOException {
    try (Stream<Path> files = Files.find(folder, 5, (file, unused) -> file.endsWith("stderr"))) {
      return files.map(StandaloneCluster::read).collect(joining());
    }
  }

  @Override
  public void close() {
    workers.forEach(ServerProcess::close);
    master.close();
  }

  private static void start(ServerProcess server, String role, String host, List<String> more) {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "-Dspark.master.rest.enabled=false",
                "-Dspark.local.dir=" + server.folder(),
                "org.apache.spark.deploy." + role,
                "--host",
                host,
                "--port",
                String.valueOf(server.port()),
                "--webui-port",
                "0"));
    arguments.addAll(more);
    ProcessBuilder process = TestSpark.spark(arguments);
    process.environment().forEach(server::setVariable);
    server.setVariable("CLASSPATH", "");
    server.setVariable("SPARK_LOCAL_IP", host);
    server.setVariable("SPARK_LOCAL_HOSTNAME", host);
    server.start(
        process.command(),
        () -> {
          new Socket(host, server.port()).close();
          return true;
        });
  }

  private static String read(Path log) {
    try {
      return new String(Files.readAllBytes(log), StandardCharsets.ISO_8859_1);
    } catch (IOException notYet) {
      return "";
    }
  }
}
