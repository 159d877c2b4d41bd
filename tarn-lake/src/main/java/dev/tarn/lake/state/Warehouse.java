package dev.tarn.lake.state;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.settings.Settings;
import dev.tarn.core.store.IcebergMetadata;
import dev.tarn.core.task.Cluster;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.lake.catalog.Catalog;
import dev.tarn.lake.deletes.DeleteCache;
import dev.tarn.lake.index.IndexBudget;
import dev.tarn.lake.io.StorageAddress;
import dev.tarn.lake.io.WarehouseFiles;
import dev.tarn.lake.rows.ScanReader;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.jspecify.annotations.Nullable;

/** What all the tables of one open store share. */
public final class Warehouse implements AutoCloseable {
  private final Path root;
  private final Tuning tuning;
  private final WarehouseFiles files;
  private final @Nullable Catalog catalog;
  private final LogPolicy logPolicy;
  private final @Nullable Cluster cluster;
  private final ScanReader reader;
  private final DeleteCache deletes;
  private final Manifests manifests = new Manifests();
  private final IndexBudget indexBudget;

  /** Temporary files go into {@code root}. */
  public Warehouse(
      Path root,
      Tuning tuning,
      WarehouseFiles files,
      @Nullable Catalog catalog,
      LogPolicy logPolicy,
      @Nullable Cluster cluster,
      DuckDb duck) {
    this.cluster = cluster;
    this.root = root;
    this.tuning = logPolicy.usesLog() ? tuning : tuning.withoutLog();
    this.files = files;
    this.catalog = catalog;
    this.logPolicy = logPolicy;
    this.reader = new ScanReader(duck, files.address().cacheBytes() / 2);
    this.deletes = new DeleteCache(reader, tuning.deleteCacheBytes());
    this.indexBudget =
        catalog == null
            ? IndexBudget.ofExecutor(tuning.indexHeapBytes(), tempFolder(root))
            : IndexBudget.ofMachine(tuning.indexHeapBytes(), tempFolder(root));
  }

  /** A warehouse's files as another process works on them, with no catalog, log or lock. */
  public static Warehouse detached(StorageAddress address, DuckDb duck, Path scratch) {
    WarehouseFiles files = new WarehouseFiles(address, scratch);
    return new Warehouse(
        scratch, Tuning.defaults(), files, null, LogPolicy.of(files, Settings.NONE), null, duck);
  }

  public static Path tempFolder(Path root) {
    return root.resolve("tmp");
  }

  public Path root() {
    return root;
  }

  public StorageAddress address() {
    return files.address();
  }

  public WarehouseFiles files() {
    return files;
  }

  public Tuning tuning() {
    return tuning;
  }

  public Catalog catalog() {
    return requireNonNull(catalog, "A detached warehouse has no catalog");
  }

  public LogPolicy logPolicy() {
    return logPolicy;
  }

  /** Where heavy work runs, if not in this process. */
  public @Nullable Cluster cluster() {
    return cluster;
  }

  public ScanReader reader() {
    return reader;
  }

  public DeleteCache deletes() {
    return deletes;
  }

  public Manifests manifests() {
    return manifests;
  }

  public IndexBudget indexBudget() {
    return indexBudget;
  }

  /** A table's metadata as other engines take it from a catalog. */
  public IcebergMetadata describe(TableMetadata table) {
    return new IcebergMetadata(
        table.metadataFileLocation(), TableMetadataParser.toJson(table), address().clientConfig());
  }

  /** The time, as exactly as it is stored. */
  public Instant now() {
    return tuning.clock().instant().truncatedTo(ChronoUnit.MICROS);
  }

  @Override
  public void close() {
    try (files;
        catalog;
        cluster) { // Each is closed even if another fails.
    }
  }
}
