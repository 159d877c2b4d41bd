package dev.tarn.lake.catalog;

import dev.tarn.core.error.TarnException;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The database that holds a {@link SqlCatalog}, and what differs from one kind to another. */
interface CatalogDatabase {
  /** The name under which Iceberg's JDBC catalog finds the tables. */
  String catalogName();

  /** Whether other machines reach it too. */
  boolean isShared();

  /** Whether nothing can be stored, as in a backup on a read-only disk. */
  default boolean isReadOnly() {
    return false;
  }

  /** Makes Tarn's tables unless they exist. Processes may race to do this. */
  void create();

  /** Refuses a catalog of a later release. */
  void checkFormat(Database database);

  /** A number that changes with the schemas, tables and plain views. */
  long version(Database database);

  boolean hasColumn(Database database, String table, String column);

  /** Opens a connection. Unless it is to be durable, a power cut may undo its last commits. */
  Connection connect(boolean durable) throws SQLException;

  /** Starts a transaction, once no other of the same scope is open. */
  void begin(Database database, String scope);

  /** Ends a transaction. */
  default void commit(Database database) {
    database.update("COMMIT");
  }

  /** A value as the database can store it. */
  default @Nullable Object storable(@Nullable Object value) {
    return value;
  }

  TarnException failure(SQLException cause);
}
