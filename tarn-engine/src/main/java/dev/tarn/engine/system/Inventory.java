package dev.tarn.engine.system;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.PlainView;
import dev.tarn.core.store.StoredFile;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Ddl;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.TypeNames;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.engine.context.StatementContext;
import dev.tarn.engine.materialized.ViewDefinition;
import dev.tarn.engine.relation.SystemTables;
import dev.tarn.engine.statement.ObjectKind;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the warehouse holds, for {@code SHOW} and for drivers that describe it in their own terms.
 */
public final class Inventory {
  private final StatementContext context;
  private final Map<String, SystemTable> system;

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

  Inventory(StatementContext context, Map<String, SystemTable> system) {
    this.context = context;
    this.system = system;
  }

  /** In order, {@code sys} among them. */
  public List<String> schemas() {
    return Stream.concat(context.store().schemas().stream(), Stream.of(SystemTables.SCHEMA))
        .sorted()
        .toList();
  }

  /** In order of name. */
  public List<Entry> entries() {
    Stream<Entry> stored =
        context.store().tables().stream()
            .flatMap(
                table ->
                    Listed.unlessDropped(
                        () -> new Entry(table.name(), StatementContext.kindOf(table)))
                        .stream());
    Stream<Entry> views =
        Stream.concat(plainViewNames(), systemNames())
            .map(name -> new Entry(name, ObjectKind.VIEW));
    return Stream.concat(stored, views).sorted(Comparator.comparing(Entry::name)).toList();
  }

  /** The column names of every table and view, by the shortest name that finds it from here. */
  public Map<String, List<String>> relations() {
    Map<String, List<String>> relations = new TreeMap<>();
    for (TableName name : names()) {
      String schema =
          name.schema().equals(context.settings().schema()) ? "" : Ddl.name(name.schema()) + ".";
      relations.put(
          schema + Ddl.name(name.name()),
          describeIfValid(name).stream().map(column -> Ddl.name(column.name())).toList());
    }
    return relations;
  }

  /** None for a view that cannot be read, or for what was dropped meanwhile. */
  public List<Attribute> attributes(TableName name) {
    return describeIfValid(name).stream()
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
        .filter(
            table ->
                Listed.unlessDropped(() -> StatementContext.kindOf(table) == ObjectKind.TABLE)
                    .orElse(false))
        .flatMap(table -> Listed.unlessUnreadable(table, Table::definition))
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
        .flatMap(table -> Listed.unlessUnreadable(table, Table::definition))
        .map(definition -> definition.properties().get(ViewDefinition.QUERY_PROPERTY))
        .or(() -> context.plainView(name).map(PlainView::sql));
  }

  public Optional<Size> size(TableName name) {
    return context
        .store()
        .table(name)
        .flatMap(table -> Listed.unlessUnreadable(table, Inventory::size));
  }

  private static Size size(Table table) {
    try (TableVersion version = table.current()) {
      return new Size(
          version.estimatedRowCount(),
          version.files().stream().mapToLong(StoredFile::sizeBytes).sum());
    }
  }

  /** Every table and view, the system's own too, in order of name. */
  List<TableName> names() {
    return Stream.concat(userNames(), systemNames()).sorted().toList();
  }

  Stream<TableName> userNames() {
    return Stream.concat(context.store().tables().stream().map(Table::name), plainViewNames());
  }

  /** The columns of any table or view. */
  List<ColumnDescription> describe(TableName name) {
    SystemTable own = name.schema().equals(SystemTables.SCHEMA) ? system.get(name.name()) : null;
    if (own != null) {
      return ColumnDescription.of(new TableSchema(own.columns(), List.of()));
    }
    return switch (context.existingKind(name)) {
      case TABLE -> ColumnDescription.of(context.stored(name).definition().schema());
      case ANALYTICAL_VIEW ->
          context.views().columns(name).stream().map(ColumnDescription::of).toList();
      case VIEW -> describeQuery("SELECT * FROM " + name.quoted());
    };
  }

  List<ColumnDescription> describeQuery(String sql) {
    return context.columnsOf(sql).stream().map(ColumnDescription::of).toList();
  }

  List<ColumnDescription> describeIfValid(TableName name) {
    try {
      return Listed.unlessDropped(() -> describe(name)).orElse(List.of());
    } catch (TarnException failure) {
      if (failure.code() == ErrorCode.CANCELLED
          || context.store().table(name).filter(table -> !table.isForeign()).isPresent()) {
        throw failure;
      }
      return List.of();
    }
  }

  private Stream<TableName> plainViewNames() {
    return context.store().plainViews().stream().map(PlainView::name);
  }

  private Stream<TableName> systemNames() {
    return system.keySet().stream().map(name -> new TableName(SystemTables.SCHEMA, name));
  }
}
