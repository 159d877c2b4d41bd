package dev.tarn.engine.query;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.ChangeBatchBuilder;
import dev.tarn.core.change.Operation;
import dev.tarn.core.scan.Scan;
import dev.tarn.core.scan.ScanPart;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.Vectors;
import dev.tarn.engine.relation.SystemTables;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;

/** A system table's rows as a scan. */
final class SystemRows {
  private SystemRows() {}

  static Scan scan(SystemTables.Contents contents) {
    ChangeBatchBuilder rows =
        new ChangeBatchBuilder(new TableSchema(contents.columns(), List.of()));
    contents.rows().forEach(row -> rows.add(Operation.INSERT, row.toArray()));
    ByteArrayOutputStream stream = new ByteArrayOutputStream();
    try (ChangeBatch batch = rows.build();
        ArrowStreamWriter writer =
            new ArrowStreamWriter(new VectorSchemaRoot(batch.vectors()), null, stream)) {
      writer.writeBatch();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    byte[] bytes = stream.toByteArray();
    ScanPart part =
        new ScanPart.Batches(
            contents.rows().size(),
            ByteBuffer.wrap(bytes),
            () -> new ArrowStreamReader(new ByteArrayInputStream(bytes), Vectors.allocator()));
    return new Scan(List.of(part), 0);
  }
}
