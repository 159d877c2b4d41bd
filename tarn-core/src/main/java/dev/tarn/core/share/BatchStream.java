package dev.tarn.core.share;

import dev.tarn.core.error.TarnException;
import dev.tarn.core.scan.ScanPart;
import dev.tarn.core.table.Column;
import dev.tarn.core.type.Vectors;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;

/** Writes batches as an Arrow stream, which can then be read as the part of a scan. */
public final class BatchStream implements AutoCloseable {
  private final VectorSchemaRoot root;
  private final ArrowStreamWriter writer;
  private long rows;

  /** Takes over the stream. */
  public BatchStream(List<Column> columns, OutputStream out) {
    this(Column.arrowSchema(columns), out);
  }

  BatchStream(Schema schema, OutputStream out) {
    this.root = VectorSchemaRoot.create(schema, Vectors.allocator());
    this.writer = new ArrowStreamWriter(root, null, out);
  }

  /** The rows of a stream that was written and closed. */
  public static ScanPart part(long rows, Callable<InputStream> open) {
    return new ScanPart.Batches(
        rows,
        new Object(),
        () -> {
          try {
            return new ArrowStreamReader(open.call(), Vectors.allocator());
          } catch (Exception e) {
            throw TarnException.from(e);
          }
        });
  }

  /** The caller still owns the vectors. */
  public void add(List<FieldVector> vectors) {
    try (ArrowRecordBatch cells =
        new VectorUnloader(new VectorSchemaRoot(vectors)).getRecordBatch()) {
      new VectorLoader(root).load(cells);
      writer.writeBatch();
      rows += root.getRowCount();
    } catch (IOException e) {
      throw TarnException.from(e);
    }
  }

  public long rows() {
    return rows;
  }

  @Override
  public void close() {
    try (root;
        writer) {
      writer.end();
    } catch (IOException e) {
      throw TarnException.from(e);
    }
  }
}
