package dev.tarn.live.url;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** A live source's address. Its text form leaves out the user, the password and the settings. */
public record SourceUrl(
    String scheme,
    String user,
    String password,
    String hosts,
    String path,
    Map<String, String> settings) {
  private static final String HOST = "(?:[\\w.-]+|\\[[\\p{XDigit}:.]+\\])(?::\\d{1,5})?";
  private static final Pattern STRICT = url("[^/?]*");

  /** Takes a password whose slashes and question marks were not escaped. */
  private static final Pattern LENIENT = url(".*");

  private static final Pattern PORT = Pattern.compile(":(\\d+)$");

  public static SourceUrl parse(String text) {
    Matcher url = (STRICT.matcher(text).matches() ? STRICT : LENIENT).matcher(text);
    try {
      if (!url.matches()) {
        throw new IllegalArgumentException();
      }
      Map<String, String> settings = new LinkedHashMap<>();
      for (String setting : Objects.toString(url.group("settings"), "").split("&", -1)) {
        if (!setting.isEmpty()) {
          String[] halves = setting.split("=", 2);
          settings.put(decode(halves[0]), halves.length == 1 ? "true" : decode(halves[1]));
        }
      }
      String scheme = Names.fold(url.group("scheme")).replace("postgresql", "postgres");
      return new SourceUrl(
          scheme,
          decode(url.group("user")),
          decode(url.group("password")),
          url.group("hosts"),
          decode(url.group("path")),
          settings);
    } catch (IllegalArgumentException malformed) {
      // The text may hold a password, so the message cannot quote it.
      throw new TarnException(
          ErrorCode.INVALID_INPUT,
          "The source's URL is not of the form scheme://user:password@host:port/name: write a %% in it as %%25");
    }
  }

  public String host() {
    return PORT.matcher(hosts).replaceFirst("");
  }

  public int port(int usual) {
    Matcher port = PORT.matcher(hosts);
    return port.find() ? Integer.parseInt(port.group(1)) : usual;
  }

  /** Names what a warehouse keeps about this source when it feeds the given {@code --table}. */
  public String identity(Optional<String> table) {
    return UUID.nameUUIDFromBytes((this + " " + table.orElse("")).getBytes(StandardCharsets.UTF_8))
        .toString();
  }

  /** What went wrong at bottom, in one line and without the URL's secrets. */
  public String describe(Throwable failure) {
    Throwable cause = failure;
    // A driver words most failures better than their cause does, but not those of TLS.
    while (cause.getCause() != null && (!(cause instanceof SQLException) || isAboutTls(cause))) {
      cause = cause.getCause();
    }
    String reason =
        Objects.toString(cause.getMessage(), cause.toString())
            .replaceAll("\\s+", " ")
            .replaceFirst("\\.$", "");
    List<String> secrets = new ArrayList<>(List.of(password));
    settings.forEach(
        (name, value) ->
            secrets.add(name.matches("(?i).*(password|secret|jaas|token).*") ? value : ""));
    for (String secret : secrets) {
      reason = secret.isEmpty() ? reason : reason.replace(secret, "***");
    }
    return reason;
  }

  @Override
  public String toString() {
    return scheme + "://" + hosts + "/" + path;
  }

  private static boolean isAboutTls(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .anyMatch(SSLException.class::isInstance);
  }

  private static Pattern url(String password) {
    return Pattern.compile(
        "(?<scheme>\\w+)://(?:(?<user>[^:/?]*)(?::(?<password>"
            + password
            + "))?@)?(?<hosts>"
            + HOST
            + "(?:,"
            + HOST
            + ")*)(?:/(?<path>[^?@]*))?(?:\\?(?<settings>.*))?");
  }

  private static String decode(@Nullable String part) {
    return part == null ? "" : URLDecoder.decode(part.replace("+", "%2B"), StandardCharsets.UTF_8);
  }
}
