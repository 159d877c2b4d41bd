package dev.tarn.ingest.source;

import dev.tarn.core.table.Names;
import java.util.List;
import java.util.Optional;

/** Opens sources by URL. The module that provides this is large, and is loaded only when used. */
public interface LiveSources {
  /** The schemes of servers whose tables are mirrored. */
  List<String> DATABASES =
      List.of("postgres", "postgresql", "mysql", "mariadb", "mongodb", "sqlserver");

  String KAFKA = "kafka";

  Source open(String url, LiveContext context);

  /** Removes what Tarn keeps on the server for this source. */
  void forget(String url, LiveContext context);

  /** A source as it may be shown: a URL without its user, password and settings. */
  static String displayName(String source) {
    if (scheme(source).isEmpty()) {
      return source;
    }
    // An @ after a host and a path belongs to a setting. Any other ends the password.
    String address =
        source.replaceFirst("(?s)^(\\w+://(?:[^/?]*@)?[\\w.-]+(?::\\d+)?/[^?@]*)\\?.*", "$1");
    return address.replaceFirst("(?s)(?<=://).*@", "").replaceFirst("(?s)\\?.*", "");
  }

  /** A source's scheme in lower case, if it is a URL. */
  static Optional<String> scheme(String source) {
    return source.matches("(?s)[A-Za-z][\\w+:]*://.*")
        ? Optional.of(Names.fold(source.substring(0, source.indexOf("://"))))
        : Optional.empty();
  }
}
