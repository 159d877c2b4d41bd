package dev.tarn.ingest.source;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.util.List;
import java.util.stream.Stream;

/** The form in which every kind of position is stored: a format number, then words. */
public final class StoredPosition {
  private static final String VERSION = "1";

  private StoredPosition() {}

  public static String write(Object... words) {
    return Stream.of(words).map(String::valueOf).collect(joining(" ", VERSION + " ", ""));
  }

  public static List<String> read(String text) {
    List<String> words = List.of(text.split(" ", -1));
    if (!words.get(0).equals(VERSION)) {
      throw new TarnException(
          ErrorCode.UNSUPPORTED_FORMAT,
          "The warehouse keeps a source's position in format %s, and this release reads format %s: use a newer Tarn",
          words.get(0),
          VERSION);
    }
    return words.subList(1, words.size());
  }
}
