package dev.tarn.lake.state;

import dev.tarn.lake.catalog.Catalog;
import dev.tarn.lake.deletes.DeleteCache;
import dev.tarn.lake.rows.ScanReader;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.atomic.AtomicLong;

/** What all the tables of one open store share. */
public record Warehouse(
    Path root,
    Tuning tuning,
    Catalog catalog,
    ScanReader reader,
    DeleteCache deletes,
    Manifests manifests,
    AtomicLong indexHeapLeft) {

  public Path tables() {
    return root.resolve("tables");
  }

  public static Path tempFolder(Path root) {
    return root.resolve("tmp");
  }

  /** The time, as exactly as it is stored. */
  public Instant now() {
    return tuning.clock().instant().truncatedTo(ChronoUnit.MICROS);
  }
}
