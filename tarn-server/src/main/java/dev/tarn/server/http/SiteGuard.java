package dev.tarn.server.http;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import java.util.Set;
import java.util.regex.Pattern;

/** Keeps the pages of other sites from using a visitor's browser to reach the server. */
final class SiteGuard {
  private static final Pattern ADDRESS =
      Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}|\\[[\\da-f:.]+]");

  private final Set<String> names;
  private final boolean tls;

  SiteGuard(HttpOptions options) {
    this.names = options.hostNames();
    this.tls = options.tls() != null;
  }

  /**
   * A site can point its own name at this server's address, and is then the same origin as it. It
   * cannot do so with an address, with localhost, or against a certificate.
   */
  void checkHost(Exchange exchange) {
    String host = hostOf(exchange.header("Host").orElse("localhost"));
    if (!tls
        && !host.equals("localhost")
        && !names.contains(host)
        && !ADDRESS.matcher(host).matches()) {
      throw new Refusal(
          421,
          ErrorCode.PERMISSION_DENIED,
          "This server does not answer to the name '%s': use its address, or add the name to %s in"
              + " tarn.yaml",
          host,
          HttpOptions.HOSTS);
    }
  }

  /** A browser may add a remembered password to any site's request, and says whose it is. */
  void checkOrigin(Exchange exchange) {
    String site = exchange.header("Sec-Fetch-Site").orElse(null);
    boolean own =
        site != null
            ? site.equals("same-origin") || site.equals("none")
            : exchange.header("Origin").map(origin -> isOwn(origin, exchange)).orElse(true);
    if (!own) {
      throw new TarnException(
          ErrorCode.PERMISSION_DENIED,
          "A page of another site may not call this server: call it from a program, or use the"
              + " console");
    }
  }

  private static boolean isOwn(String origin, Exchange exchange) {
    return Names.same(origin.replaceFirst("^https?://", ""), exchange.header("Host").orElse(""));
  }

  private static String hostOf(String authority) {
    return Names.fold(authority).replaceFirst("\\.?(:\\d*)?$", "");
  }
}
