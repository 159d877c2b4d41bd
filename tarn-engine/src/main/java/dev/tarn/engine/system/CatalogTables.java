package dev.tarn.engine.system;

import dev.tarn.core.table.TableName;
import dev.tarn.engine.relation.SystemTables;
import java.util.Optional;

/** Supplies tables that describe the warehouse in another system's terms, as PostgreSQL's do. */
public interface CatalogTables {
  CatalogTables NONE = (name, inventory) -> Optional.empty();

  /** Asked about names in {@code pg_catalog} and {@code information_schema}. */
  Optional<SystemTables.Contents> read(TableName name, Inventory inventory);
}
