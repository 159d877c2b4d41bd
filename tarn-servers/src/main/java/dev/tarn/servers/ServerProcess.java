package dev.tarn.servers;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A server process on loopback, with a folder of its own that also holds its log. */
public final class ServerProcess implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  private final Path folder;
  private final int port = freePort();
  private final Map<String, String> environment = new HashMap<>();
  private @Nullable Process process;

  public ServerProcess(Path folder) {
    this.folder = folder;
  }

  public static int freePort() {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A program that .ci/services installed from conda-forge. */
  public static String installed(String path) {
    return Path.of(requireNonNull(System.getenv("TARN_SERVERS"), "run .ci/services"), path)
        .toString();
  }

  public Path folder() {
    return folder;
  }

  /** A port that was free when this was made. */
  public int port() {
    return port;
  }

  public long pid() {
    return requireNonNull(process).pid();
  }

  public void setVariable(String name, String value) {
    environment.put(name, value);
  }

  /** Runs a command to its end. */
  public void prepare(List<String> command) {
    if (launch(command).onExit().join().exitValue() != 0) {
      throw new IllegalStateException(command + " failed:\n" + log());
    }
  }

  /** Starts the server, and returns once a probe of it succeeds. */
  public void start(List<String> command, Callable<?> probe) {
    Process started = launch(command);
    process = started;
    Instant deadline = Instant.now().plus(PATIENCE);
    while (true) {
      try {
        probe.call();
        return;
      } catch (Exception notYet) {
        if (!started.isAlive() || Instant.now().isAfter(deadline)) {
          close();
          throw new IllegalStateException(command + " did not start:\n" + log(), notYet);
        }
        LockSupport.parkNanos(200_000_000);
      }
    }
  }

  public String log() {
    try {
      return new String(Files.readAllBytes(folder.resolve("log")), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Kills the server and all that it started. It can be started again. */
  @Override
  public void close() {
    if (process != null) {
      List<ProcessHandle> children = process.descendants().toList();
      process.destroyForcibly().onExit().join();
      children.forEach(ProcessHandle::destroyForcibly);
    }
  }

  private Process launch(List<String> command) {
    try {
      ProcessBuilder builder =
          new ProcessBuilder(command)
              .directory(Files.createDirectories(folder).toFile())
              .redirectErrorStream(true)
              .redirectOutput(ProcessBuilder.Redirect.appendTo(folder.resolve("log").toFile()));
      builder.environment().putAll(environment);
      return builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
