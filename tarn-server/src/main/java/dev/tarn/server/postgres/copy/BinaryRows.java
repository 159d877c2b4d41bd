package dev.tarn.server.postgres.copy;

import dev.tarn.server.postgres.protocol.SqlState;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads {@code COPY}'s binary format. */
final class BinaryRows implements CopyRows {
  private final DataInputStream in;
  private final int longestRow;
  private boolean started;

  BinaryRows(InputStream in, int longestRow) {
    this.in = new DataInputStream(new BufferedInputStream(in));
    this.longestRow = longestRow;
  }

  @Override
  public @Nullable List<byte @Nullable []> next() throws IOException {
    try {
      if (!started) {
        readHeader();
        started = true;
      }
      // Some drivers leave the trailer out.
      int first = in.read();
      int count = first < 0 ? -1 : (short) (first << 8 | in.readUnsignedByte());
      if (count == -1 && in.read() >= 0) {
        throw SqlState.BAD_COPY_DATA.failure("Data follows the end marker");
      }
      return count == -1 ? null : cells(count);
    } catch (EOFException e) {
      throw SqlState.BAD_COPY_DATA.failure("The data ends in the middle of a row");
    }
  }

  private void readHeader() throws IOException {
    byte[] signature = in.readNBytes(CopyOptions.BINARY_SIGNATURE.length);
    if (!Arrays.equals(signature, CopyOptions.BINARY_SIGNATURE) || in.readInt() >>> 16 != 0) {
      throw SqlState.BAD_COPY_DATA.failure("The data is not in COPY's binary format");
    }
    in.skipNBytes(in.readInt());
  }

  private List<byte @Nullable []> cells(int count) throws IOException {
    List<byte @Nullable []> cells = new ArrayList<>();
    long size = 0;
    for (int i = 0; i < count; i++) {
      int length = in.readInt();
      if (length == -1) {
        cells.add(null);
        continue;
      }
      size += Integer.toUnsignedLong(length);
      if (size > longestRow) {
        throw CopyRows.tooLong(longestRow);
      }
      byte[] cell = new byte[length];
      in.readFully(cell);
      cells.add(cell);
    }
    return cells;
  }
}
