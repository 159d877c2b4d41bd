package dev.tarn.cli.serve;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.cli.Main;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;

/** A command in a process of its own, which can be sent signals. */
final class TarnProcess implements AutoCloseable {
  private static final HttpClient CLIENT = HttpClient.newHttpClient();
  private static final String PASSWORD = "test password";

  final Process process;

  private final BufferedReader output;
  private URI url;

  TarnProcess(List<String> javaOptions, String... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of("--add-opens=java.base/java.nio=ALL-UNNAMED", "-XX:TieredStopAtLevel=1"));
    command.addAll(javaOptions);
    command.add(Main.class.getName());
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    builder.environment().put("TARN_PASSWORD", PASSWORD);
    this.process = builder.start();
    this.output = process.inputReader(StandardCharsets.UTF_8);
  }

  /** Starts a command that serves, on free ports, and waits until it does. */
  static TarnProcess serving(Path temporary, String... arguments) throws IOException {
    TarnProcess server =
        new TarnProcess(
            List.of("-Djava.io.tmpdir=" + temporary),
            Stream.concat(Stream.of(arguments), Stream.of("--pg-port=0", "--http-port=0"))
                .toArray(String[]::new));
    server.url = URI.create(server.awaitLine("  Console ").strip());
    return server;
  }

  /** The rest of the next line that starts so. */
  String awaitLine(String start) throws IOException {
    StringBuilder seen = new StringBuilder();
    for (String line = output.readLine(); line != null; line = output.readLine()) {
      if (line.startsWith(start)) {
        return line.substring(start.length());
      }
      seen.append(line).append('\n');
    }
    throw new AssertionError("The process ended after printing:\n" + seen);
  }

  String remainingOutput() {
    return output.lines().collect(joining("\n"));
  }

  /** Sends SIGTERM, and returns the exit status. */
  int terminate() throws InterruptedException {
    process.toHandle().destroy();
    return process.waitFor();
  }

  /** The body of a response that must be a success. */
  @CanIgnoreReturnValue
  String post(String path, String body, String idempotencyKey)
      throws IOException, InterruptedException {
    byte[] credentials = ("tarn:" + PASSWORD).getBytes(StandardCharsets.UTF_8);
    HttpResponse<String> response =
        CLIENT.send(
            HttpRequest.newBuilder(url.resolve(path))
                .header("Authorization", "Basic " + Base64.getEncoder().encodeToString(credentials))
                .header("Idempotency-Key", idempotencyKey)
                .POST(BodyPublishers.ofString(body))
                .build(),
            BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return response.body();
  }

  void awaitAnswer(String sql, String csv) throws IOException, InterruptedException {
    while (!post("/api/sql?format=csv", sql, "unused").equals(csv)) {
      Thread.sleep(100);
    }
  }

  /** Sends SIGKILL. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
