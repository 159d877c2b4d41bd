package dev.tarn.core.store;

import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import java.util.List;
import java.util.Optional;

/** A warehouse's tables, and the catalog that lists them. Safe for many threads and processes. */
public interface Store extends AutoCloseable {
  /** The schemas by name, the default one among them. */
  List<String> schemas();

  void createSchema(String schema);

  /** Drops a schema that holds nothing. */
  void dropSchema(String schema);

  /** Every table by name, those that hold analytical views among them. */
  List<Table> tables();

  /** The tables that other engines did not make, which is cheaper to ask. */
  default List<Table> ownTables() {
    return tables().stream().filter(table -> !table.isForeign()).toList();
  }

  Optional<Table> table(TableName name);

  /**
   * Creates an empty table after checking its definition. Column ids are the store's to assign, so
   * read them back from the table.
   */
  Table create(TableName name, TableDefinition definition);

  /** Starts a table that comes into being, rows and all, with the writer's first commit. */
  TableWriter createOnCommit(TableName name, TableDefinition definition);

  /** Drops a table with its files, positions and pins. */
  void drop(TableName name);

  /** Every plain view by name. Plain views and tables share one set of names. */
  List<PlainView> plainViews();

  /** Creates a plain view, or replaces the one of that name. */
  void putPlainView(PlainView view);

  void dropPlainView(TableName name);

  /**
   * A number that changes when any process creates or drops a schema, table or plain view. Cheap
   * enough to ask before each query.
   */
  long catalogVersion();

  Documents documents();

  ErrorLog errors();

  QueryLog queries();

  /** How this process's caches have fared since the store was opened. */
  default List<CacheStatistics> caches() {
    return List.of();
  }

  /** Moves logged rows into their tables and releases everything. */
  @Override
  void close();
}
