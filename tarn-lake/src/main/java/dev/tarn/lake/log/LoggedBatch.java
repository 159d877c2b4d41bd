package dev.tarn.lake.log;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.table.Column;
import dev.tarn.core.type.Vectors;
import dev.tarn.lake.rows.Rows;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageMetadataResult;
import org.apache.arrow.vector.ipc.message.MessageSerializer;

/**
 * Reads a record's rows. Arrow trusts every length that it reads, so each is first held to the size
 * of the record.
 */
final class LoggedBatch {
  private static final int SPARE_BYTES = 1 << 20;

  private LoggedBatch() {}

  static void read(DataInputStream in, Rows target) throws IOException {
    long bytes = in.available();
    in.mark(Long.BYTES);
    check(
        in.readInt() == MessageSerializer.IPC_CONTINUATION_TOKEN
            && Integer.toUnsignedLong(Integer.reverseBytes(in.readInt())) <= bytes);
    in.reset();
    try (BufferAllocator memory =
            Vectors.allocator().newChildAllocator("log", 0, 4 * bytes + SPARE_BYTES);
        VectorSchemaRoot root =
            VectorSchemaRoot.create(Column.arrowSchema(target.columns()), memory);
        ArrowRecordBatch batch =
            readBatch(new ReadChannel(Channels.newChannel(in)), bytes, memory)) {
      new VectorLoader(root).load(batch);
      for (int i = 0; i < target.columns().size(); i++) {
        checkOffsets(root.getVector(i));
      }
      target.addAll(root.getFieldVectors());
    }
  }

  private static ArrowRecordBatch readBatch(ReadChannel in, long bytes, BufferAllocator memory)
      throws IOException {
    MessageMetadataResult message = requireNonNull(MessageSerializer.readMessage(in));
    RecordBatch header = (RecordBatch) message.getMessage().header(new RecordBatch());
    // A row takes at least a bit.
    check(header.length() >= 0 && header.length() <= 8 * bytes);
    for (int i = 0; i < header.nodesLength(); i++) {
      check(header.nodes(i).length() >= 0 && header.nodes(i).length() <= 8 * bytes);
    }
    ArrowBuf body = MessageSerializer.readMessageBody(in, message.getMessageBodyLength(), memory);
    try {
      return MessageSerializer.deserializeRecordBatch(header, body);
    } catch (IOException | RuntimeException e) {
      body.close();
      throw e;
    }
  }

  private static void checkOffsets(FieldVector vector) throws IOException {
    long limit;
    if (vector instanceof ListVector list) {
      checkOffsets(list.getDataVector());
      limit = list.getDataVector().getValueCount();
    } else if (vector instanceof BaseVariableWidthVector) {
      limit = vector.getDataBuffer().capacity();
    } else {
      return;
    }
    int previous = 0;
    for (long row = 0; row <= vector.getValueCount() && vector.getValueCount() > 0; row++) {
      int offset = vector.getOffsetBuffer().getInt(row * Integer.BYTES);
      check(previous <= offset && offset <= limit);
      previous = offset;
    }
  }

  private static void check(boolean fits) throws IOException {
    if (!fits) {
      throw new IOException("the rows do not fit their record");
    }
  }
}
