package dev.tarn.engine.statement;

import dev.tarn.core.table.TableName;
import org.jspecify.annotations.Nullable;

/** A table's or a view's name as it was written. */
public record ObjectName(@Nullable String schema, String name) {
  public TableName resolve(String defaultSchema) {
    return new TableName(schema == null ? defaultSchema : schema, name);
  }
}
