package dev.tarn.ingest.source;

import dev.tarn.ingest.format.Fingerprint;
import java.util.HexFormat;
import java.util.List;

/** How much of a file a table has, in the form that is stored with the table. */
record FilePosition(Fingerprint content, long line) {

  static FilePosition parse(String text) {
    List<String> parts = StoredPosition.read(text);
    return new FilePosition(
        new Fingerprint(
            Long.parseLong(parts.get(0)),
            HexFormat.fromHexDigitsToLong(parts.get(2)),
            HexFormat.fromHexDigitsToLong(parts.get(3))),
        Long.parseLong(parts.get(1)));
  }

  @Override
  public String toString() {
    return StoredPosition.write(
        content.length(),
        line,
        HexFormat.of().toHexDigits(content.earlierBlocks()),
        HexFormat.of().toHexDigits(content.lastBlock()));
  }
}
