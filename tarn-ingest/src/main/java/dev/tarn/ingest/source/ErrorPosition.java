package dev.tarn.ingest.source;

import dev.tarn.ingest.option.ChangeLogFormat;
import dev.tarn.ingest.option.FileFormat;
import java.util.List;

/**
 * The {@code position} of an error record: what tells it from others, and how to read it again.
 *
 * @param part which of the record's changes failed, or {@link #WHOLE_RECORD}
 */
public record ErrorPosition(FileFormat format, ChangeLogFormat changeLog, int part, String place) {
  public static final int WHOLE_RECORD = -1;

  public static ErrorPosition parse(String text) {
    List<String> parts = StoredPosition.read(text);
    return new ErrorPosition(
        FileFormat.valueOf(parts.get(0)),
        ChangeLogFormat.valueOf(parts.get(1)),
        Integer.parseInt(parts.get(2)),
        parts.get(3));
  }

  @Override
  public String toString() {
    return StoredPosition.write(format, changeLog, part, place);
  }
}
