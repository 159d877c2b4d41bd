package dev.tarn.lake.log;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.lake.io.ByteSink;
import dev.tarn.lake.io.Disk;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The checksummed frames of a segment: a mark, a checksum of the rest, the content's length, how
 * much of the file was synced when the frame was written, and the content.
 *
 * <p>A crash may leave any frame after the last sync incomplete. Those were never acknowledged, so
 * reading just ends there. But if a later frame says that the bad one had been synced, the file is
 * damaged, and to end there would lose commits.
 */
final class Frames {
  private static final int MARK = 0x4c4e5254;
  private static final int CHECKSUM = 4;
  private static final int LENGTH = 8;
  private static final int SYNCED = 12;
  private static final int CONTENT = 20;

  private final Path path;
  private final long start;
  private final ByteBuffer bytes;

  /** Reads the frames that the file now has from a position on. */
  Frames(Path path, long start) {
    long length = path.toFile().length() - start;
    this.path = path;
    this.start = start;
    this.bytes =
        (length > 0 ? Disk.read(path, start, Math.toIntExact(length)) : ByteBuffer.allocate(0))
            .order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Writes a frame's content. */
  interface Content {
    void writeTo(DataOutputStream out) throws IOException;
  }

  static void write(ByteSink sink, long synced, Content content) throws IOException {
    int at = sink.size();
    sink.writeInt(MARK);
    sink.writeLong(0);
    sink.writeLong(synced);
    content.writeTo(new DataOutputStream(sink));
    int length = sink.size() - at - CONTENT;
    sink.setInt(at + LENGTH, length);
    sink.setInt(at + CHECKSUM, checksum(sink.array(), at, length));
  }

  /** The next frame's content, or null after the last whole frame. */
  @Nullable DataInputStream next() {
    int at = bytes.position();
    if (isWhole(at)) {
      int length = bytes.getInt(at + LENGTH);
      bytes.position(at + CONTENT + length);
      return new DataInputStream(new ByteArrayInputStream(bytes.array(), at + CONTENT, length));
    }
    for (int later = at + 1; later < bytes.limit(); later++) {
      if (isWhole(later) && bytes.getLong(later + SYNCED) > position()) {
        throw damaged(path, position(), "later commits follow");
      }
    }
    return null;
  }

  static TarnException damaged(Path path, long position, String reason) {
    return new TarnException(
        ErrorCode.DATA_DAMAGED,
        "The log %s is damaged at byte %d (%s): restore it from a backup. To give up the commits from there on instead, cut the file at that byte and remove %s",
        path,
        position,
        reason,
        SyncMark.path(path).getFileName());
  }

  /** Whether bytes are left that have not been read as frames. */
  boolean hasRest() {
    return bytes.hasRemaining();
  }

  /** Where in the file the frames read so far end. */
  long position() {
    return start + bytes.position();
  }

  private boolean isWhole(int at) {
    if (bytes.limit() - at < CONTENT || bytes.getInt(at) != MARK) {
      return false;
    }
    int length = bytes.getInt(at + LENGTH);
    return length >= 0
        && length <= bytes.limit() - at - CONTENT
        && bytes.getInt(at + CHECKSUM) == checksum(bytes.array(), at, length);
  }

  private static int checksum(byte[] frames, int at, int length) {
    CRC32C checksum = new CRC32C();
    checksum.update(frames, at + LENGTH, CONTENT - LENGTH + length);
    return (int) checksum.getValue();
  }
}
