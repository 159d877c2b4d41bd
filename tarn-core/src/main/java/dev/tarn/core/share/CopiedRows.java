package dev.tarn.core.share;

import dev.tarn.core.error.TarnException;
import dev.tarn.core.scan.ScanPart;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.arrow.vector.ipc.ArrowReader;

/** A few rows as a plain value, in the form that {@link BatchStream} writes. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record CopiedRows(long rowCount, byte[] stream) {
  public static CopiedRows of(ScanPart.Batches part) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    long rows;
    try (ArrowReader reader = part.open().get();
        BatchStream copy = new BatchStream(reader.getVectorSchemaRoot().getSchema(), bytes)) {
      while (reader.loadNextBatch()) {
        copy.add(reader.getVectorSchemaRoot().getFieldVectors());
      }
      rows = copy.rows();
    } catch (IOException e) {
      throw TarnException.from(e);
    }
    return new CopiedRows(rows, bytes.toByteArray());
  }

  public ScanPart open() {
    return BatchStream.part(rowCount, () -> new ByteArrayInputStream(stream));
  }
}
