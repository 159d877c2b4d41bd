package dev.tarn.engine.relation;

import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableName;
import dev.tarn.core.type.Values;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Supplies the tables of the {@code sys} schema to queries, and those of PostgreSQL's catalogs. */
public interface SystemTables {
  String SCHEMA = "sys";
  String PG_CATALOG = "pg_catalog";

  /** The schemas that only clients of the PostgreSQL protocol have. */
  Set<String> CATALOG_SCHEMAS = Set.of(PG_CATALOG, "information_schema");

  /** The table of this name as it is now, if there is one. */
  Optional<Contents> read(TableName name);

  /**
   * A system table's rows.
   *
   * @param rows each with one of {@link Values} for each column
   */
  record Contents(List<Column> columns, List<List<@Nullable Object>> rows) {}
}
