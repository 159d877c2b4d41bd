package dev.tarn.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.settings.Settings;
import dev.tarn.server.http.Json;
import dev.tarn.server.jobs.PipelineSpec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** A server on free loopback ports, and a client that is signed in as its admin. */
public final class TestServer implements AutoCloseable {
  public static final String PASSWORD = "pässword: one";
  public static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  public final Server server;

  public TestServer(Path warehouse, Map<String, String> settings, Path... pipelines) {
    Function<String, Optional<String>> environment =
        name -> Optional.ofNullable(Map.of("TARN_PASSWORD", PASSWORD).get(name));
    this.server =
        new Server(
            new ServerOptions(
                warehouse,
                Settings.of(settings),
                "127.0.0.1",
                0,
                0,
                PipelineSpec.read(List.of(pipelines), warehouse, environment),
                environment),
            notice -> {});
  }

  /** A response. */
  public record Answer(HttpResponse<String> response) {
    public int status() {
      return response.statusCode();
    }

    public String text() {
      return response.body();
    }

    public String header(String name) {
      return response.headers().firstValue(name).orElse(null);
    }

    public JsonNode json() {
      try {
        return Json.MAPPER.readTree(text());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @CanIgnoreReturnValue
    public JsonNode ok() {
      assertThat(status()).as(text()).isEqualTo(200);
      return json();
    }

    public void isRefused(int status, String code, String words) {
      assertThat(status()).as(text()).isEqualTo(status);
      assertThat(json().at("/error/code").asText()).isEqualTo(code);
      assertThat(json().at("/error/message").asText()).contains(words);
    }
  }

  public static String basic(String user, String password) {
    byte[] pair = (user + ":" + password).getBytes(StandardCharsets.UTF_8);
    return "Basic " + Base64.getEncoder().encodeToString(pair);
  }

  public static void eventually(ThrowingRunnable assertion) {
    Awaitility.await()
        .atMost(Duration.ofSeconds(60))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(100))
        .pollInSameThread()
        .untilAsserted(assertion);
  }

  /** Takes the names and values of headers in turn. */
  public HttpRequest.Builder request(String path, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(server.url().resolve(path))
            .header("Authorization", basic("tarn", PASSWORD));
    for (int i = 0; i < headers.length; i += 2) {
      request.setHeader(headers[i], headers[i + 1]);
    }
    return request;
  }

  public static Answer send(HttpRequest.Builder request) {
    try {
      return new Answer(CLIENT.send(request.build(), BodyHandlers.ofString()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  public Answer get(String path, String... headers) {
    return send(request(path, headers));
  }

  public Answer post(String path, String body, String... headers) {
    return send(request(path, headers).POST(BodyPublishers.ofString(body)));
  }

  /** Every request that the server answers, as its method and path. */
  public List<String> routes() {
    return server.routes().all().stream()
        .map(route -> route.method() + " " + route.pattern())
        .toList();
  }

  /** Runs a script, and gives the rows of its last statement as JSON. */
  @CanIgnoreReturnValue
  public String sql(String script) {
    JsonNode results = post("/api/sql", script).ok().get("results");
    return results.get(results.size() - 1).path("rows").toString();
  }

  @Override
  public void close() {
    server.close();
  }
}
