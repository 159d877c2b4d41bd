package dev.tarn.ingest.destination;

import static java.util.Objects.requireNonNull;

import dev.tarn.ingest.format.EncodingGuard;
import dev.tarn.ingest.record.InputRecord;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * For each row of a batch, the record that it came from. The table judges a row only after the
 * reader has moved on, and an error record needs the whole text.
 */
final class RowPlaces {
  private @Nullable Origin[] origins = new Origin[256];
  private long[] offsets = new long[256];
  private long[] lines = new long[256];
  private int[] parts = new int[256];
  private int[] starts = new int[256];
  private int[] ends = new int[256];
  private byte[] texts = new byte[16 << 10];
  private int size;
  private int count;

  static String text(InputRecord record) {
    return record.rawLength() > 0
        ? EncodingGuard.readable(
            record.bytes(), record.rawStart(), record.rawStart() + record.rawLength())
        : record.rawText();
  }

  void clear() {
    Arrays.fill(origins, 0, count, null);
    size = 0;
    count = 0;
  }

  /** Forgets the places of rows that were taken back. */
  void keepFirst(int rows) {
    count = Math.min(count, rows);
  }

  int textBytes() {
    return size;
  }

  void add(Pass pass) {
    if (count == offsets.length) {
      origins = Arrays.copyOf(origins, count * 2);
      offsets = Arrays.copyOf(offsets, count * 2);
      lines = Arrays.copyOf(lines, count * 2);
      parts = Arrays.copyOf(parts, count * 2);
      starts = Arrays.copyOf(starts, count * 2);
      ends = Arrays.copyOf(ends, count * 2);
    }
    Origin origin = pass.origin();
    boolean sameRecord =
        count > 0 && offsets[count - 1] == pass.offset() && origin.equals(origins[count - 1]);
    origins[count] = origin;
    offsets[count] = pass.offset();
    lines[count] = pass.line();
    parts[count] = pass.part();
    starts[count] = sameRecord ? starts[count - 1] : size;
    if (!sameRecord) {
      InputRecord record = pass.record();
      if (record.rawLength() > 0) {
        append(record.bytes(), record.rawStart(), record.rawLength());
      } else {
        byte[] text = record.rawText().getBytes(StandardCharsets.UTF_8);
        append(text, 0, text.length);
      }
    }
    ends[count++] = size;
  }

  RecordPlace place(int row) {
    return new RecordPlace(
        requireNonNull(origins[row]),
        offsets[row],
        lines[row],
        parts[row],
        EncodingGuard.readable(texts, starts[row], ends[row]));
  }

  private void append(byte[] text, int from, int length) {
    if (size + length > texts.length) {
      texts = Arrays.copyOf(texts, Math.max(size + length, texts.length * 2));
    }
    System.arraycopy(text, from, texts, size, length);
    size += length;
  }
}
