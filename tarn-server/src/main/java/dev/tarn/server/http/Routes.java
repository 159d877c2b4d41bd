package dev.tarn.server.http;

import dev.tarn.engine.account.Role;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which code answers which request, and who may make it. */
public final class Routes {
  private final List<Route> routes = new ArrayList<>();
  private final Map<String, Function<Refusal, Object>> failureBodies = new HashMap<>();

  /** Answers a request. What it throws becomes the response, if that has not started. */
  public interface Endpoint {
    void answer(Exchange exchange) throws IOException;
  }

  /**
   * One kind of request.
   *
   * @param pattern a path, in which <code>{name}</code> stands for any one part
   * @param role null if no account is needed
   */
  public record Route(String method, String pattern, @Nullable Role role, Endpoint endpoint) {}

  record Match(Route route, Map<String, String> values) {}

  public void add(String method, String pattern, Role role, Endpoint endpoint) {
    routes.add(new Route(method, pattern, role, endpoint));
  }

  /** A route for anyone. */
  public void addOpen(String method, String pattern, Endpoint endpoint) {
    routes.add(new Route(method, pattern, null, endpoint));
  }

  /** Gives the failures under a path the form that another protocol prescribes. */
  public void describeFailures(String prefix, Function<Refusal, Object> body) {
    failureBodies.put(prefix, body);
  }

  public List<Route> all() {
    return List.copyOf(routes);
  }

  Object failureBody(String path, Refusal refusal) {
    return failureBodies.entrySet().stream()
        .filter(entry -> path.startsWith(entry.getKey()))
        .findAny()
        .map(entry -> entry.getValue().apply(refusal))
        .orElseGet(() -> Map.of("error", refusal.detail()));
  }

  /** Every route with this path, whatever its method. */
  List<Match> at(String encodedPath) {
    List<String> parts = Stream.of(encodedPath.split("/", -1)).map(Routes::decode).toList();
    List<Match> matches = new ArrayList<>();
    for (Route route : routes) {
      values(route.pattern().split("/", -1), parts)
          .ifPresent(values -> matches.add(new Match(route, values)));
    }
    return matches;
  }

  private static Optional<Map<String, String>> values(String[] pattern, List<String> parts) {
    if (pattern.length != parts.size()) {
      return Optional.empty();
    }
    Map<String, String> values = new HashMap<>();
    for (int i = 0; i < pattern.length; i++) {
      if (pattern[i].startsWith("{") && !parts.get(i).isEmpty()) {
        values.put(pattern[i].substring(1, pattern[i].length() - 1), parts.get(i));
      } else if (!pattern[i].equals(parts.get(i))) {
        return Optional.empty();
      }
    }
    return Optional.of(values);
  }

  private static String decode(String part) {
    try {
      return URLDecoder.decode(part.replace("+", "%2B"), StandardCharsets.UTF_8);
    } catch (IllegalArgumentException e) {
      throw Refusal.badRequest("The URL's path is not percent-encoded: write a %% as %%25");
    }
  }
}
