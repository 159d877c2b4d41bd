package dev.tarn.lake.catalog;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.table.Names;

/** The catalogs that the settings can name. */
enum CatalogKind {
  SQLITE,
  JDBC,
  REST;

  static final String URI_KEY = "catalog.uri";
  private static final String TYPE_KEY = "catalog.type";

  /** The type follows from the URI, and must agree with it if it is given too. */
  static CatalogKind of(Settings settings) {
    String uri = settings.get(URI_KEY).orElse("");
    // A password before the host may itself hold the character that starts the parameters.
    if (uri.matches("(?s)[^?]*@.*|[^/]*//[^/]*:[^/]*@.*")) {
      throw new TarnException(
          ErrorCode.INVALID_SETTING,
          "The setting %s has a user before its host: use catalog.user and catalog.password, or catalog.credential",
          URI_KEY);
    }
    CatalogKind kind;
    if (uri.isEmpty()) {
      kind = SQLITE;
    } else if (uri.startsWith("jdbc:postgresql:")) {
      kind = JDBC;
    } else if (uri.startsWith("http://") || uri.startsWith("https://")) {
      kind = REST;
    } else {
      throw new TarnException(
          ErrorCode.INVALID_SETTING,
          "The setting %s names no catalog that Tarn knows: give jdbc:postgresql://HOST/DATABASE, or the http or https URL of"
              + " an Iceberg REST catalog",
          URI_KEY);
    }
    if (!Names.same(settings.get(TYPE_KEY).orElse(kind.name()), kind.name())) {
      throw settings.invalid(
          TYPE_KEY, "sqlite without a catalog.uri, or jdbc or rest with a matching one");
    }
    return kind;
  }

  /** For a URI that {@link #of} has accepted. */
  static String withoutSecrets(String uri) {
    return uri.replaceFirst("(?s)[?;].*", "");
  }
}
