package dev.tarn.engine.relation;

import dev.tarn.core.table.Column;
import dev.tarn.core.type.Values;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Supplies the tables of the {@code sys} schema to queries. */
public interface SystemTables {
  String SCHEMA = "sys";

  /** The table of this lower-case name as it is now, if there is one. */
  Optional<Contents> read(String name);

  /**
   * A system table's rows.
   *
   * @param rows each with one of {@link Values} for each column
   */
  record Contents(List<Column> columns, List<List<@Nullable Object>> rows) {}
}
