package dev.tarn.engine.system;

import dev.tarn.core.store.PlainView;
import dev.tarn.core.store.StoredFile;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableName;
import dev.tarn.core.type.TypeNames;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.engine.context.StatementContext;
import dev.tarn.engine.materialized.ViewDefinition;
import dev.tarn.engine.relation.SystemTables;
import dev.tarn.engine.statement.ObjectKind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the warehouse holds, for drivers that describe it in their own terms. */
public final class Inventory {
  private final StatementContext context;
  private final SystemCatalog catalog;

  /** A table or a view. Those of the {@code sys} schema count as plain views. */
  public record Entry(TableName name, ObjectKind kind) {}

  /**
   * A column.
   *
   * @param defaultValue as SQL
   */
  public record Attribute(ResultColumn column, boolean nullable, @Nullable String defaultValue) {}

  /** What a table or an analytical view stores. */
  public record Size(long rows, long bytes) {}

  Inventory(StatementContext context, SystemCatalog catalog) {
    this.context = context;
    this.catalog = catalog;
  }

  /** In order, {@code sys} among them. */
  public List<String> schemas() {
    return Stream.concat(context.store().schemas().stream(), Stream.of(SystemTables.SCHEMA))
        .sorted()
        .toList();
  }

  /** In order of name. */
  public List<Entry> entries() {
    Map<TableName, ObjectKind> stored = new HashMap<>();
    context.store().tables().forEach(t -> stored.put(t.name(), StatementContext.kindOf(t)));
    return catalog.names().stream()
        .map(name -> new Entry(name, stored.getOrDefault(name, ObjectKind.VIEW)))
        .toList();
  }

  /** None for a view that cannot be read, or for what was dropped meanwhile. */
  public List<Attribute> attributes(TableName name) {
    return catalog.describeIfValid(name).stream()
        .map(
            column ->
                new Attribute(
                    TypeNames.find(column.type())
                        .map(type -> ResultColumn.of(column.name(), type))
                        .orElse(new ResultColumn(column.name(), column.type())),
                    column.nullable(),
                    column.defaultValue()))
        .toList();
  }

  /** The names of a table's key columns, in the key's order. */
  public List<String> key(TableName name) {
    return context
        .store()
        .table(name)
        .filter(table -> StatementContext.kindOf(table) == ObjectKind.TABLE)
        .flatMap(table -> SystemCatalog.unlessUnreadable(table, Table::definition))
        .map(definition -> definition.schema().keyColumns())
        .orElse(List.of())
        .stream()
        .map(Column::name)
        .toList();
  }

  /** The query of a plain or an analytical view. */
  public Optional<String> query(TableName name) {
    return context
        .store()
        .table(name)
        .map(table -> table.definition().properties().get(ViewDefinition.QUERY_PROPERTY))
        .or(() -> context.plainView(name).map(PlainView::sql));
  }

  public Optional<Size> size(TableName name) {
    return context
        .store()
        .table(name)
        .flatMap(table -> SystemCatalog.unlessUnreadable(table, Inventory::size));
  }

  private static Size size(Table table) {
    try (TableVersion version = table.current()) {
      return new Size(
          version.estimatedRowCount(),
          version.files().stream().mapToLong(StoredFile::sizeBytes).sum());
    }
  }
}
