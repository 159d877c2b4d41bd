package dev.tarn.server.http;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;

/** A file that is packed with the server, in a class's package. */
public record Resource(Class<?> owner, String name) implements Routes.Endpoint {
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html; charset=utf-8",
          "css", "text/css; charset=utf-8",
          "js", "text/javascript; charset=utf-8",
          "json", Json.TYPE,
          "svg", "image/svg+xml");

  @Override
  public void answer(Exchange exchange) throws IOException {
    String type = requireNonNull(TYPES.get(name.substring(name.lastIndexOf('.') + 1)), name);
    try (InputStream content = requireNonNull(owner.getResourceAsStream(name), name)) {
      content.transferTo(exchange.reply(type));
    }
  }
}
