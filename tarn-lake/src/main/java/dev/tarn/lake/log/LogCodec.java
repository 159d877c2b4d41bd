package dev.tarn.lake.log;

import dev.tarn.core.store.Table.VersionInfo;
import dev.tarn.core.table.Column;
import dev.tarn.core.type.TypeNames;
import dev.tarn.core.type.Values;
import dev.tarn.core.type.Vectors;
import dev.tarn.lake.io.StoredFormat;
import dev.tarn.lake.rows.Rows;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.roaringbitmap.RoaringBitmap;

/**
 * The content of a segment's frames. The first frame gives the format and the columns; each later
 * one is a {@link LogRecord}, with its rows as Arrow IPC record batches.
 */
record LogCodec(List<Column> columns, List<Column> key) {
  private static final int FORMAT = 1;

  void writeHeader(DataOutputStream out) throws IOException {
    out.writeInt(FORMAT);
    for (List<Column> list : List.of(columns, key)) {
      out.writeInt(list.size());
      for (Column column : list) {
        out.writeInt(column.id());
        out.writeUTF(column.type().toString());
      }
    }
  }

  static LogCodec readHeader(Path path, DataInputStream in) throws IOException {
    StoredFormat.check("The log " + path, in.readInt(), FORMAT);
    return new LogCodec(readColumns(in), readColumns(in));
  }

  private static List<Column> readColumns(DataInputStream in) throws IOException {
    List<Column> columns = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      int id = in.readInt();
      columns.add(Column.optional(id, "field " + id, TypeNames.parse(in.readUTF())));
    }
    return columns;
  }

  static void write(DataOutputStream out, LogRecord record) throws IOException {
    out.writeLong(record.info().version());
    out.writeLong(Values.micros(record.info().committedAt()));
    writeText(out, record.info().operation());
    out.writeInt(record.state().size());
    for (Map.Entry<String, String> entry : record.state().entrySet()) {
      writeText(out, entry.getKey());
      writeText(out, entry.getValue());
    }
    out.writeInt(record.removedFromFiles().size());
    for (Map.Entry<String, RoaringBitmap> entry : record.removedFromFiles().entrySet()) {
      writeText(out, entry.getKey());
      entry.getValue().serialize(out);
    }
    record.removedFromLog().serialize(out);
    writeRows(out, record.added());
    writeRows(out, record.deletedKeys());
  }

  /** Reads just the start of a record. */
  static VersionInfo readInfo(DataInputStream in) throws IOException {
    return new VersionInfo(in.readLong(), Values.instant(in.readLong()), readText(in));
  }

  LogRecord read(DataInputStream in) throws IOException {
    VersionInfo info = readInfo(in);
    Map<String, String> state = new HashMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      state.put(readText(in), readText(in));
    }
    Map<String, RoaringBitmap> removed = new HashMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      removed.put(readText(in), readPositions(in));
    }
    return new LogRecord(
        info, state, removed, readPositions(in), readRows(in, columns), readRows(in, key));
  }

  private static void writeRows(DataOutputStream out, Rows rows) throws IOException {
    out.writeBoolean(rows.size() > 0);
    if (rows.size() > 0) {
      try (VectorSchemaRoot root = root(rows.columns())) {
        rows.copyTo(root, rows.all());
        try (ArrowRecordBatch batch = new VectorUnloader(root).getRecordBatch()) {
          MessageSerializer.serialize(new WriteChannel(Channels.newChannel(out)), batch);
        }
      }
    }
  }

  private static Rows readRows(DataInputStream in, List<Column> columns) throws IOException {
    Rows rows = Rows.create(columns);
    if (in.readBoolean()) {
      LoggedBatch.read(in, rows);
    }
    return rows;
  }

  private static VectorSchemaRoot root(List<Column> columns) {
    return VectorSchemaRoot.create(Column.arrowSchema(columns), Vectors.allocator());
  }

  private static RoaringBitmap readPositions(DataInputStream in) throws IOException {
    RoaringBitmap positions = new RoaringBitmap();
    positions.deserialize(in);
    if (!positions.validate()) {
      throw new IOException("a set of positions is out of order");
    }
    return positions;
  }

  private static void writeText(DataOutputStream out, String text) throws IOException {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  private static String readText(DataInputStream in) throws IOException {
    return new String(in.readNBytes(in.readInt()), StandardCharsets.UTF_8);
  }
}
