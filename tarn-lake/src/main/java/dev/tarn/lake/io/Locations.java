package dev.tarn.lake.io;

import java.nio.file.Path;
import java.util.regex.Pattern;

/** Tells the kinds of location in Iceberg's metadata apart. */
final class Locations {
  private static final Pattern S3 = Pattern.compile("s3[an]?://[^/]+(/.*)?", Pattern.DOTALL);
  private static final Pattern SCHEME = Pattern.compile("(?!file:)[a-zA-Z][\\w+.-]+://");

  private Locations() {}

  static boolean isRemote(String location) {
    return !location.startsWith("/") && SCHEME.matcher(location).lookingAt();
  }

  static boolean isS3(String location) {
    return S3.matcher(location).matches();
  }

  /** The file of a location that is not remote. */
  static Path path(String location) {
    return Path.of(
        location.startsWith("file:") ? location.replaceFirst("^file:(//)?", "") : location);
  }
}
