package dev.tarn.lake.log;

import dev.tarn.core.error.TarnException;
import dev.tarn.lake.io.Disk;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A small file beside a segment that says how much of it has been synced. It tells a segment whose
 * end is damaged or gone from one whose last write was cut off by a crash.
 *
 * <p>It is written after each sync and never synced itself. So it may be behind or unreadable, but
 * it is never ahead.
 */
final class SyncMark implements AutoCloseable {
  static final String SUFFIX = ".synced";

  private static final int BYTES = Long.BYTES + Integer.BYTES;

  private final Path path;
  private @Nullable RandomAccessFile file;

  SyncMark(Path segment) {
    this.path = path(segment);
  }

  static Path path(Path segment) {
    return Path.of(segment + SUFFIX);
  }

  /** The length that a segment is known to have had on the disk, or 0. */
  static long read(Path segment) {
    if (path(segment).toFile().length() != BYTES) {
      return 0;
    }
    try {
      ByteBuffer mark = Disk.read(path(segment), 0, BYTES);
      return mark.limit() == BYTES && mark.getInt(Long.BYTES) == checksum(mark)
          ? mark.getLong(0)
          : 0;
    } catch (TarnException removedJustNow) {
      return 0;
    }
  }

  void write(long synced) {
    ByteBuffer mark = ByteBuffer.allocate(BYTES).putLong(synced);
    try {
      if (file == null) {
        file = new RandomAccessFile(path.toFile(), "rw");
      }
      file.seek(0);
      file.write(mark.putInt(checksum(mark)).array());
    } catch (IOException staysBehind) {
      // The commit is durable, and must not be reported as failed.
    }
  }

  private static int checksum(ByteBuffer mark) {
    CRC32C checksum = new CRC32C();
    checksum.update(mark.slice(0, Long.BYTES));
    return (int) checksum.getValue();
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }
}
