package dev.tarn.bench;

import dev.tarn.servers.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** {@code tarn serve} in a process of its own, started as users start it. */
final class TarnServer implements AutoCloseable {
  private static final String PASSWORD = "only-for-this-benchmark";

  private final ServerProcess server;

  TarnServer(Path folder, List<String> options) {
    server = new ServerProcess(folder);
    server.setVariable("TARN_PASSWORD", PASSWORD);
    server.setVariable("TARN_JAVA_OPTS", "-Xmx1g");
    List<String> command =
        new ArrayList<>(
            List.of(
                Measure.launcher(),
                "serve",
                "--pg-port",
                String.valueOf(server.port()),
                "--http-port",
                String.valueOf(ServerProcess.freePort())));
    command.addAll(options);
    server.start(
        command,
        () -> {
          connect().close();
          return true;
        });
  }

  Connection connect() throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://127.0.0.1:" + server.port() + "/tarn", "tarn", PASSWORD);
  }

  long residentMegabytes() throws IOException {
    String status = Files.readString(Path.of("/proc", String.valueOf(server.pid()), "status"));
    return Long.parseLong(status.replaceFirst("(?s).*VmRSS:\\s*(\\d+).*", "$1")) / 1024;
  }

  String log() {
    return server.log();
  }

  @Override
  public void close() {
    server.close();
  }
}
