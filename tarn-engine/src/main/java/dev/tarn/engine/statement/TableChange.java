package dev.tarn.engine.statement;

import dev.tarn.core.table.Alteration;
import java.util.List;

/** What {@code ALTER TABLE} asks for. */
public sealed interface TableChange {
  record AddColumns(List<ColumnDefinition> columns, boolean ifNotExists) implements TableChange {}

  record DropColumn(String name, boolean ifExists) implements TableChange {}

  record AddRange(Layout.Range range, boolean ifNotExists) implements TableChange {}

  record DropRange(Layout.Range range, boolean ifExists) implements TableChange {}

  /** A change that the store takes just as it was written. */
  record Direct(Alteration alteration) implements TableChange {}
}
