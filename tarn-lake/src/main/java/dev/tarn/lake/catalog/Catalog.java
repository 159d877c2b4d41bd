package dev.tarn.lake.catalog;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.store.Documents;
import dev.tarn.core.store.ErrorLog;
import dev.tarn.core.store.QueryLog;
import dev.tarn.core.table.TableName;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.io.WarehouseFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/** The names in a warehouse, the metadata that each table's name points to, and Tarn's records. */
public interface Catalog extends AutoCloseable {
  /**
   * What a table's name points to.
   *
   * @param metadata the file's content, where the catalog hands that over too
   */
  record Entry(String location, @Nullable TableMetadata metadata) {
    /** Whether this is the metadata of the table that has this id. */
    public boolean belongsTo(String tableId) {
      return location.contains(tableId);
    }

    public TableMetadata read(FileIO io) {
      try {
        return metadata == null ? TableMetadataParser.read(io, location) : metadata;
      } catch (TarnException e) {
        throw e;
      } catch (RuntimeException e) {
        boolean newer = String.valueOf(e.getMessage()).contains("unsupported version");
        throw new TarnException(
            newer ? ErrorCode.UNSUPPORTED_FORMAT : ErrorCode.DATA_DAMAGED,
            e,
            "Cannot read the table metadata %s (%s): %s",
            io instanceof TableFolder folder ? folder.locate(location) : location,
            e.getMessage(),
            newer ? "upgrade Tarn" : "restore it from a backup");
      }
    }
  }

  /** Whether the settings name a catalog that other machines can use too. */
  static boolean isShared(Settings settings) {
    return CatalogKind.of(settings) != CatalogKind.SQLITE;
  }

  static Catalog open(WarehouseFiles files, Settings settings) {
    Path home = Path.of(files.address().home());
    return switch (CatalogKind.of(settings)) {
      case SQLITE -> new SqlCatalog(new SqliteFile(home.resolve("catalog.db")));
      case JDBC -> new SqlCatalog(new PostgresDatabase(settings));
      case REST -> RestCatalog.open(files, settings);
    };
  }

  Retention retention();

  Documents documents();

  ErrorLog errors();

  QueryLog queries();

  long version();

  List<String> schemas();

  void createSchema(String schema);

  void dropSchema(String schema);

  /** Every table, in the order of their names. */
  Map<TableName, Entry> tables();

  /** At least the tables that Tarn made, where that is less work than to list them all. */
  default Map<TableName, Entry> ownTables() {
    return tables();
  }

  Optional<Entry> table(TableName name);

  /** Whether a name stands for the table that has this id, and not for a later one. */
  default boolean holds(TableName name, String tableId) {
    return table(name).filter(entry -> entry.belongsTo(tableId)).isPresent();
  }

  /** Gives a name to a metadata file, unless the name is taken. */
  void register(TableName name, TableFolder folder, String location);

  /**
   * Points a table at new metadata, and returns that as stored. Empty if the table has moved on
   * from {@code base}, or the guard fails. In a catalog that is not shared, nothing changes between
   * the guard and the commit. Fails with {@code COMMIT_UNKNOWN} if it may have happened.
   */
  Optional<TableMetadata> commit(
      TableName name,
      TableFolder folder,
      TableMetadata base,
      TableMetadata next,
      BooleanSupplier guard);

  /** Removes a table's name. Its folder is then listed by {@link Retention#removableTables}. */
  void unregister(TableName name, TableFolder folder);

  PlainViews plainViews();

  /** Fails unless a new table or view can take this name. */
  default void requireFree(TableName name) {
    NameRules.requireNoTable(this, name);
    NameRules.requireNoView(this, name);
  }

  @Override
  void close();
}
