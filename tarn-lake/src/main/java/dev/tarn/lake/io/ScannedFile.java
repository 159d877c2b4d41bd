package dev.tarn.lake.io;

import dev.tarn.core.scan.ScanPart;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A file of a scan, in terms that hold on any machine.
 *
 * @param values by field id, what its rows hold in columns that the file may lack
 */
public record ScannedFile(String location, long bytes, Map<Integer, @Nullable Object> values)
    implements Serializable {
  public ScannedFile(String location, long bytes) {
    this(location, bytes, Map.of());
  }

  public static ScannedFile of(ScanPart.ParquetFile file) {
    return file.origin() instanceof WarehouseFiles.Origin origin
        ? origin.file()
        : new ScannedFile(file.path().toString(), 0);
  }
}
