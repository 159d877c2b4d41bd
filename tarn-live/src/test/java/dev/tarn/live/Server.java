package dev.tarn.live;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** A server process that a test starts on loopback, with a folder of its own. */
final class Server implements AutoCloseable {
  final Path folder;
  final int port;
  private Process process;

  Server(Path folder) throws IOException {
    this.port = freePort();
    // PostgreSQL does not run as root, so its own user must be let in.
    this.folder =
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  /** A program that .ci/services installed from conda-forge. */
  static String installed(String path) {
    return Path.of(requireNonNull(System.getenv("TARN_SERVERS"), "run .ci/services"), path)
        .toString();
  }

  /** Runs a command, given as words with spaces between, to its end. */
  void prepare(String command) throws IOException, InterruptedException {
    int status = launch(command).waitFor();
    assertThat(status).as(log()).isZero();
  }

  /** Starts the server, and returns once a probe of it succeeds. */
  void start(String command, Callable<?> probe) throws IOException, InterruptedException {
    process = launch(command);
    Instant deadline = Instant.now().plus(Duration.ofMinutes(2));
    while (true) {
      try {
        probe.call();
        return;
      } catch (Exception notYet) {
        boolean waiting =
            !process.waitFor(200, TimeUnit.MILLISECONDS) && Instant.now().isBefore(deadline);
        assertThat(waiting).as("%s%n%s", notYet, log()).isTrue();
      }
    }
  }

  /** Kills the server and all that it started. */
  @Override
  public void close() {
    if (process != null) {
      List<ProcessHandle> children = process.descendants().toList();
      process.destroyForcibly().onExit().join();
      children.forEach(ProcessHandle::destroyForcibly);
    }
  }

  private Process launch(String command) throws IOException {
    return new ProcessBuilder(command.split(" ", -1))
        .directory(folder.toFile())
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(folder.resolve("log").toFile()))
        .start();
  }

  private String log() throws IOException {
    return new String(Files.readAllBytes(folder.resolve("log")), StandardCharsets.UTF_8);
  }
}
