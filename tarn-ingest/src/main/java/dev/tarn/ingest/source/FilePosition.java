package dev.tarn.ingest.source;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.ingest.format.Fingerprint;
import java.util.HexFormat;
import java.util.Locale;

/** How much of a file a table has, in the form that is stored with the table. */
record FilePosition(Fingerprint content, long line) {
  private static final String VERSION = "1";

  static FilePosition parse(String text) {
    String[] parts = text.split(" ", -1);
    if (!parts[0].equals(VERSION)) {
      throw new TarnException(
          ErrorCode.UNSUPPORTED_FORMAT,
          "The table keeps its file positions in format %s, and this release reads format %s: use a"
              + " newer Tarn",
          parts[0],
          VERSION);
    }
    return new FilePosition(
        new Fingerprint(
            Long.parseLong(parts[1]),
            HexFormat.fromHexDigitsToLong(parts[3]),
            HexFormat.fromHexDigitsToLong(parts[4])),
        Long.parseLong(parts[2]));
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "%s %d %d %016x %016x",
        VERSION,
        content.length(),
        line,
        content.earlierBlocks(),
        content.lastBlock());
  }
}
