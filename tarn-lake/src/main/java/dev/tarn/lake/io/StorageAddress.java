package dev.tarn.lake.io;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * All that another process needs to reach a warehouse's files. It holds the store's secrets.
 *
 * @param home the warehouse's folder
 * @param location where new tables go, if not into that folder
 * @param sharedCatalog whether other machines may write the same tables
 * @param s3 the settings below {@code s3}
 */
public record StorageAddress(
    String home,
    @Nullable String location,
    boolean sharedCatalog,
    long cacheBytes,
    Map<String, String> s3)
    implements Serializable {
  private static final String LOCATION = "storage.location";
  private static final long DEFAULT_CACHE_BYTES = 10L << 30;

  public StorageAddress {
    s3 = Map.copyOf(s3);
  }

  public static StorageAddress of(Path home, Settings settings, boolean sharedCatalog) {
    for (String key : List.of(LOCATION, "s3.endpoint")) {
      if (settings
          .get(key)
          .orElse("")
          .matches("(?s)(\\w+://)?[^/]*:(?!//)[^@]*@.*|\\w+://[^/]*@.*")) {
        throw new TarnException(
            ErrorCode.INVALID_SETTING,
            "The setting %s has keys before its host: use s3.access-key-id and s3.secret-access-key",
            key);
      }
    }
    String location = settings.get(LOCATION).map(text -> text.replaceFirst("/+$", "")).orElse(null);
    if (location != null) {
      if (location.isEmpty() || (Locations.isRemote(location) && !Locations.isS3(location))) {
        throw settings.invalid(LOCATION, "s3://BUCKET/PREFIX, or a folder");
      }
      if (!Locations.isRemote(location)) {
        location = home.resolve(Locations.path(location)).normalize().toString();
      }
    }
    return new StorageAddress(
        home.toString(),
        location,
        sharedCatalog,
        settings.bytes("storage.cache-size", DEFAULT_CACHE_BYTES),
        settings.under("s3"));
  }

  /** Whether the catalog and all files lie in the warehouse's folder, and move with it. */
  public boolean isSelfContained() {
    return location == null && !sharedCatalog;
  }

  /** What other engines need to find the store, in Iceberg's names and without any secret. */
  public Map<String, String> clientConfig() {
    Map<String, String> config = new TreeMap<>();
    Map.of(
            "endpoint", "s3.endpoint",
            "path-style-access", "s3.path-style-access",
            "region", "client.region")
        .forEach((own, iceberg) -> config.compute(iceberg, (key, none) -> s3.get(own)));
    return config;
  }

  @Override
  public String toString() {
    return location == null ? home : location;
  }
}
