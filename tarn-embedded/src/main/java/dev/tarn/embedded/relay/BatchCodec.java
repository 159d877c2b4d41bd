package dev.tarn.embedded.relay;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.Operation;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.Vectors;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;

/** A change batch as bytes, with its vectors in Arrow's own format. */
final class BatchCodec {
  private static final Operation[] OPERATIONS = Operation.values();

  private BatchCodec() {}

  @SuppressWarnings("EnumOrdinal") // Both ends are of one release.
  static void write(DataOutputStream out, ChangeBatch batch) throws IOException {
    byte[] operations = new byte[batch.rowCount()];
    for (int row = 0; row < operations.length; row++) {
      operations[row] = (byte) batch.operation(row).ordinal();
    }
    writeBytes(out, operations);
    for (int column = 0; column < batch.vectors().size(); column++) {
      writeBytes(out, batch.absentRows(column).toByteArray());
    }
    // The root is not closed, since the vectors stay the caller's.
    VectorSchemaRoot root = new VectorSchemaRoot(batch.vectors());
    try (ArrowRecordBatch buffers = new VectorUnloader(root).getRecordBatch()) {
      MessageSerializer.serialize(new WriteChannel(Channels.newChannel(out)), buffers);
    }
  }

  static ChangeBatch read(DataInputStream in, TableSchema schema) throws IOException {
    byte[] codes = readBytes(in);
    Operation[] operations = new Operation[codes.length];
    for (int row = 0; row < codes.length; row++) {
      operations[row] = OPERATIONS[codes[row]];
    }
    Map<Integer, BitSet> absent = new HashMap<>();
    for (int column = 0; column < schema.columns().size(); column++) {
      BitSet rows = BitSet.valueOf(readBytes(in));
      if (!rows.isEmpty()) {
        absent.put(column, rows);
      }
    }
    List<FieldVector> vectors =
        schema.columns().stream()
            .map(column -> Vectors.create(column.name(), column.type()))
            .toList();
    try (ArrowRecordBatch buffers =
        MessageSerializer.deserializeRecordBatch(
            new ReadChannel(Channels.newChannel(in)), Vectors.allocator())) {
      new VectorLoader(new VectorSchemaRoot(vectors)).load(buffers);
      return new ChangeBatch(schema, vectors, operations, absent);
    } catch (IOException | RuntimeException e) {
      vectors.forEach(FieldVector::close);
      throw e;
    }
  }

  static void writeBytes(DataOutputStream out, byte[] bytes) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  static byte[] readBytes(DataInputStream in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return bytes;
  }
}
