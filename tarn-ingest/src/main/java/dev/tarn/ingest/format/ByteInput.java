package dev.tarn.ingest.format;

import dev.tarn.ingest.record.InputRecord;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.Arrays;
import java.util.Optional;

/** A window on a stream that readers parse in place. It hashes what they consume. */
public final class ByteInput implements Closeable {
  private static final int WINDOW = 256 << 10;

  byte[] buffer;
  int position;
  int limit;
  long line = 1;

  private final InputStream stream;
  private final boolean growing;
  private Fingerprint.Builder hash = new Fingerprint.Builder();
  private long bufferOffset;
  private boolean ended;

  /**
   * Starts at the stream's first byte.
   *
   * @param growing whether more may be written later, so that a last line can be unfinished
   * @param expectedSize keeps the buffer small for a small stream
   */
  ByteInput(InputStream stream, boolean growing, long expectedSize) {
    this.stream = stream;
    this.growing = growing;
    this.buffer = new byte[(int) Math.min(WINDOW, Math.min(expectedSize, WINDOW) * 32 + 64)];
  }

  /** Reads text that is all there already. */
  ByteInput(byte[] text) {
    this.stream = InputStream.nullInputStream();
    this.growing = false;
    this.buffer = text;
    this.limit = text.length;
    this.ended = true;
  }

  public long offset() {
    return bufferOffset + position;
  }

  /** The fingerprint of all before an offset. Empty once the hash has passed that offset. */
  public Optional<Fingerprint> fingerprint(long offset) {
    if (offset < hash.length() || offset > offset()) {
      return Optional.empty();
    }
    hashUpTo((int) (offset - bufferOffset));
    return Optional.of(hash.build());
  }

  /** Consumes all before an offset, or as much as there is. */
  public void advanceTo(long offset) throws IOException {
    do {
      position = (int) Math.max(position, Math.min(limit, offset - bufferOffset));
    } while (offset() < offset && fill());
  }

  /**
   * Moves to a place that was reached before, checking only the bytes just before it.
   *
   * @return false if the stream has other content, after which this input is of no use
   */
  public boolean resume(Fingerprint place, long lineThere) throws IOException {
    long gap = place.lastBlockStart() - (bufferOffset + limit);
    if (gap > 0) {
      try {
        stream.skipNBytes(gap);
      } catch (EOFException shorter) {
        return false;
      }
      hash = new Fingerprint.Builder(place);
      bufferOffset = hash.length();
      position = 0;
      limit = 0;
    }
    if (place.length() >= offset()) {
      advanceTo(place.length());
      line = lineThere;
    }
    return fingerprint(place.length()).equals(Optional.of(place));
  }

  /** All that is not yet consumed, as a stream that takes over this input. */
  InputStream rest() {
    return new SequenceInputStream(
        new ByteArrayInputStream(buffer, position, limit - position), stream);
  }

  /** A copy of the whole lines that are in the buffer. */
  public byte[] bufferedLines() {
    int end = limit;
    while (!ended && end > 0 && buffer[end - 1] != '\n') {
      end--;
    }
    return Arrays.copyOf(buffer, end);
  }

  boolean growing() {
    return growing;
  }

  boolean ended() {
    return ended;
  }

  /** Reads more, keeping what lies from the position on. Returns false at the stream's end. */
  boolean fill() throws IOException {
    if (ended) {
      return false;
    }
    if (limit == buffer.length) {
      makeRoom();
    }
    int before = limit;
    // Take all that is ready, since a reader starts its record again after each fill.
    do {
      int count = read();
      ended = count < 0;
      limit += Math.max(count, 0);
    } while (!ended && limit < buffer.length && (limit == before || stream.available() > 0));
    return limit > before;
  }

  /** Where the line that holds an index ends, before its line break. It may be the limit. */
  int endOfLine(int from) {
    int at = from;
    while (at < limit && buffer[at] != '\n' && buffer[at] != '\r') {
      at++;
    }
    return at;
  }

  /** Brings the rest of the current line into the buffer, and returns where it ends. */
  int bufferLine() throws IOException {
    boolean more = true;
    while (more && endOfLine(position) == limit) {
      more = fill();
    }
    return endOfLine(position);
  }

  /** Consumes the line break at the position, if there is one. */
  boolean skipLineBreak() throws IOException {
    byte first = buffer[position];
    if (first != '\n' && first != '\r') {
      return false;
    }
    position++;
    line++;
    if (first == '\r' && (position < limit || fill()) && buffer[position] == '\n') {
      position++;
    }
    return true;
  }

  @Override
  public void close() throws IOException {
    stream.close();
  }

  private int read() throws IOException {
    try {
      return stream.read(buffer, limit, buffer.length - limit);
    } catch (EOFException cutShort) {
      if (growing) {
        return -1;
      }
      throw cutShort;
    }
  }

  private void makeRoom() throws IOException {
    int kept = limit - position;
    if (kept > InputRecord.MAX_BYTES) {
      throw new IOException(
          "the record at line " + line + " is longer than the limit of 64 MiB, or is never closed");
    }
    hashUpTo(position);
    boolean grow = kept > buffer.length / 2 || buffer.length < WINDOW;
    byte[] target =
        grow ? new byte[Math.min(buffer.length * 2, InputRecord.MAX_BYTES + 2)] : buffer;
    System.arraycopy(buffer, position, target, 0, kept);
    buffer = target;
    bufferOffset += position;
    position = 0;
    limit = kept;
  }

  private void hashUpTo(int index) {
    hash.add(buffer, (int) (hash.length() - bufferOffset), index);
  }
}
