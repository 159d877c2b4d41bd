package dev.tarn.lake.deletes;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.scan.FileOrigin;
import dev.tarn.lake.io.Disk;
import dev.tarn.lake.io.TableFolder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.zip.CRC32;
import org.apache.iceberg.DeleteFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * Iceberg's {@code deletion-vector-v1} blob, to and from a bitmap without a copy of each position.
 */
public final class DeletionVectors {
  private static final int MAGIC = 0xd1d33964;

  private DeletionVectors() {}

  public static ByteBuffer serialize(RoaringBitmap positions) {
    int length = Integer.BYTES + Long.BYTES + Integer.BYTES + positions.serializedSizeInBytes();
    ByteBuffer blob = ByteBuffer.allocate(length + 2 * Integer.BYTES).putInt(length).putInt(MAGIC);
    // One bitmap, for the positions whose upper half is 0.
    blob.order(ByteOrder.LITTLE_ENDIAN).putLong(1).putInt(0);
    positions.serialize(blob);
    return blob.order(ByteOrder.BIG_ENDIAN).putInt(checksum(blob, length)).flip();
  }

  static RoaringBitmap read(TableFolder folder, DeleteFile vector) {
    String path = folder.locate(vector.location());
    int size = Math.toIntExact(vector.contentSizeInBytes());
    ByteBuffer blob;
    try (FileOrigin.Hold hold = folder.origin(vector, Map.of()).hold()) {
      hold.await();
      blob = Disk.read(folder.resolve(path), vector.contentOffset(), size);
    }
    int length = size - 2 * Integer.BYTES;
    if (blob.limit() < size
        || blob.getInt() != length
        || blob.getInt() != MAGIC
        || blob.getInt(size - Integer.BYTES) != checksum(blob, length)) {
      throw new TarnException(
          ErrorCode.DATA_DAMAGED,
          "The deletion vector at byte %d of %s is damaged: restore the file from a backup",
          vector.contentOffset(),
          path);
    }
    RoaringBitmap positions = new RoaringBitmap();
    // No file that Tarn accepts has the 2^32 rows that a second bitmap would need.
    if (blob.order(ByteOrder.LITTLE_ENDIAN).getLong() > 0 && blob.getInt() == 0) {
      try {
        positions.deserialize(blob);
      } catch (IOException e) {
        throw Disk.failure("read", path, e);
      }
    }
    return positions;
  }

  private static int checksum(ByteBuffer blob, int length) {
    CRC32 checksum = new CRC32();
    checksum.update(blob.slice(Integer.BYTES, length));
    return (int) checksum.getValue();
  }
}
