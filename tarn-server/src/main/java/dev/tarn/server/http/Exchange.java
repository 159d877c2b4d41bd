package dev.tarn.server.http;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.table.Names;
import dev.tarn.engine.account.Account;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Fields;
import org.jspecify.annotations.Nullable;

/** One request and its response, for one thread. */
public final class Exchange {
  private static final int MAX_SMALL_BODY = 64 << 10;

  private final Request request;
  private final Response response;
  private final Reply reply;
  private final BooleanSupplier draining;
  private Map<String, String> pathValues = Map.of();
  private @Nullable Account account;

  Exchange(Request request, Response response, BooleanSupplier draining) {
    this.request = request;
    this.response = response;
    this.reply = new Reply(response);
    this.draining = draining;
  }

  void admit(Map<String, String> values, @Nullable Account caller) {
    pathValues = values;
    account = caller;
  }

  /** Who is calling. Only a route that needs a role knows. */
  public Account account() {
    return requireNonNull(account, "an open route");
  }

  String clientAddress() {
    return Request.getRemoteAddr(request);
  }

  /** Whether the server is stopping, and waits for this request to end. */
  public boolean isDraining() {
    return draining.getAsBoolean();
  }

  /** The decoded part of the path that the route calls <code>{name}</code>. */
  public String path(String name) {
    return requireNonNull(pathValues.get(name), name);
  }

  public Optional<String> header(String name) {
    return Optional.ofNullable(request.getHeaders().get(name));
  }

  /** The body's media type in lower case and without parameters, or empty text. */
  public String contentType() {
    return Names.fold(header("Content-Type").orElse("").replaceFirst(";.*", "").strip());
  }

  public boolean accepts(String type) {
    return Names.fold(header("Accept").orElse("")).contains(type);
  }

  public Parameters anyParameters() {
    Map<String, List<String>> values = new LinkedHashMap<>();
    try {
      for (Fields.Field field : Request.extractQueryParameters(request)) {
        values.put(field.getName(), field.getValues());
      }
    } catch (RuntimeException e) {
      throw Refusal.badRequest("The URL's query is not percent-encoded UTF-8");
    }
    return new Parameters(values);
  }

  /** The query's parameters. One that is not among the known ones is refused. */
  public Parameters parameters(Collection<String> known) {
    Parameters given = anyParameters();
    for (String name : given.values().keySet()) {
      if (!known.contains(name)) {
        throw Refusal.badRequest(
            "There is no parameter '%s' here: use %s", name, String.join(", ", known));
      }
    }
    return given;
  }

  /** The body, which fails once it has passed the limit. */
  public InputStream body(SizeLimit limit) {
    limit.check(request.getLength());
    return limit.watch(Content.Source.asInputStream(request));
  }

  public String text(SizeLimit limit) throws IOException {
    try {
      ByteBuffer bytes = ByteBuffer.wrap(body(limit).readAllBytes());
      return StandardCharsets.UTF_8
          .newDecoder()
          .decode(bytes)
          .toString()
          .replaceFirst("^\uFEFF", "");
    } catch (CharacterCodingException e) {
      throw Refusal.badRequest("The request's body is not UTF-8 text: send it in that encoding");
    }
  }

  /** The body of a request that holds no more than a few fields. */
  public String smallText() throws IOException {
    return text(new SizeLimit(MAX_SMALL_BODY, "send only the fields that the request takes"));
  }

  public void setStatus(int status) {
    response.setStatus(status);
  }

  public void setHeader(String name, String value) {
    response.getHeaders().put(name, value);
  }

  /** The body, which ends when the route returns. */
  public Reply reply(String type) {
    setHeader("Content-Type", type);
    return reply;
  }

  public void sendJson(Object value) throws IOException {
    Json.MAPPER.writeValue(reply(Json.TYPE), value);
    reply.write('\n');
  }

  /** Sets the status of a refusal, and the headers that go with it. */
  public void setStatus(Refusal refusal) {
    setStatus(refusal.status());
    if (refusal.status() == 429 || refusal.status() == 503) {
      setHeader("Retry-After", "1");
    }
    if (refusal.status() == 401) {
      // A browser answers a Basic challenge with a dialog, which the console does not want.
      boolean script = header("Sec-Fetch-Dest").filter("empty"::equals).isPresent();
      boolean token = header("Authorization").filter(Logins::isBearer).isPresent();
      setHeader(
          "WWW-Authenticate",
          script || token || header("Origin").isPresent()
              ? "Bearer realm=\"Tarn\""
              : "Basic realm=\"Tarn\", charset=\"UTF-8\"");
    }
  }

  Reply reply() {
    return reply;
  }
}
