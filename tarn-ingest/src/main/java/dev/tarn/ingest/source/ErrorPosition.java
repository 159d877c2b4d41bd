package dev.tarn.ingest.source;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.ingest.option.ChangeLogFormat;
import dev.tarn.ingest.option.FileFormat;

/**
 * The {@code position} of an error record: what tells it from others, and how to read it again.
 *
 * @param part which of the record's changes failed, or {@link #WHOLE_RECORD}
 */
public record ErrorPosition(FileFormat format, ChangeLogFormat changeLog, int part, String place) {
  public static final int WHOLE_RECORD = -1;
  private static final String VERSION = "1";

  static ErrorPosition parse(String text) {
    String[] parts = text.split(" ", 5);
    if (!parts[0].equals(VERSION)) {
      throw new TarnException(
          ErrorCode.UNSUPPORTED_FORMAT,
          "An error record is in format %s, and this release reads format %s: use a newer Tarn",
          parts[0],
          VERSION);
    }
    return new ErrorPosition(
        FileFormat.valueOf(parts[1]),
        ChangeLogFormat.valueOf(parts[2]),
        Integer.parseInt(parts[3]),
        parts[4]);
  }

  @Override
  public String toString() {
    return VERSION + " " + format + " " + changeLog + " " + part + " " + place;
  }
}
