package dev.tarn.core.share;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.Operation;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.Vectors;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;

/**
 * Changes on their way to a share.
 *
 * @param ids for each row, the sending task and how many rows that task had sent before it
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and too long to box.
public record RowBlock(ChangeBatch batch, long[] ids) implements AutoCloseable {
  private static final int ROW_BITS = 40;
  private static final Operation[] OPERATIONS = Operation.values();

  static long id(int sender, long row) {
    return (long) sender << ROW_BITS | row;
  }

  public static int sender(long id) {
    return (int) (id >>> ROW_BITS);
  }

  public static long row(long id) {
    return id & ((1L << ROW_BITS) - 1);
  }

  /** Whether a block stands for {@link RowSender#truncate}, and holds no rows. */
  public static boolean isTruncation(byte[] block) {
    return block.length == 0;
  }

  public static RowBlock read(byte[] block, TableSchema schema) {
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(block));
    VectorSchemaRoot root = emptyRoot(schema);
    try {
      long[] ids = new long[in.readInt()];
      ByteBuffer fixed = ByteBuffer.wrap(in.readNBytes(ids.length * (Long.BYTES + 1)));
      Operation[] operations = new Operation[ids.length];
      for (int row = 0; row < ids.length; row++) {
        ids[row] = fixed.getLong();
        operations[row] = OPERATIONS[fixed.get()];
      }
      Map<Integer, BitSet> absent = new HashMap<>();
      for (int column = 0; column < schema.columns().size(); column++) {
        BitSet rows = BitSet.valueOf(in.readNBytes(in.readInt()));
        if (!rows.isEmpty()) {
          absent.put(column, rows);
        }
      }
      try (ArrowRecordBatch cells =
          MessageSerializer.deserializeRecordBatch(
              new ReadChannel(Channels.newChannel(in)), Vectors.allocator())) {
        new VectorLoader(root).load(cells);
      }
      return new RowBlock(new ChangeBatch(schema, root.getFieldVectors(), operations, absent), ids);
    } catch (IOException e) {
      root.close();
      throw new UncheckedIOException(e);
    }
  }

  @SuppressWarnings("EnumOrdinal") // Both ends run the same release.
  byte[] toBytes() {
    ByteBuffer fixed = ByteBuffer.allocate(ids.length * (Long.BYTES + 1));
    for (int row = 0; row < ids.length; row++) {
      fixed.putLong(ids[row]).put((byte) batch.operation(row).ordinal());
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(fixed.capacity() + size(batch) + 1024);
    DataOutputStream out = new DataOutputStream(bytes);
    try (ArrowRecordBatch cells = cellsOf(batch)) {
      out.writeInt(ids.length);
      out.write(fixed.array());
      for (int column = 0; column < batch.vectors().size(); column++) {
        byte[] absent = batch.absentRows(column).toByteArray();
        out.writeInt(absent.length);
        out.write(absent);
      }
      MessageSerializer.serialize(new WriteChannel(Channels.newChannel(out)), cells);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** The bytes of a batch's cells. */
  static int size(ChangeBatch batch) {
    return batch.vectors().stream().mapToInt(FieldVector::getBufferSize).sum();
  }

  /** A batch's buffers, which outlive the batch until this is closed. */
  static ArrowRecordBatch cellsOf(ChangeBatch batch) {
    return new VectorUnloader(new VectorSchemaRoot(batch.vectors())).getRecordBatch();
  }

  public static VectorSchemaRoot emptyRoot(TableSchema schema) {
    return VectorSchemaRoot.create(Column.arrowSchema(schema.columns()), Vectors.allocator());
  }

  @Override
  public void close() {
    batch.close();
  }
}
