package dev.tarn.engine.system;

import static dev.tarn.engine.context.Outcome.row;
import static java.util.stream.Collectors.joining;

import dev.tarn.core.store.PlainView;
import dev.tarn.core.table.Ddl;
import dev.tarn.core.table.TableName;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.engine.context.Outcome;
import dev.tarn.engine.context.StatementContext;
import dev.tarn.engine.statement.Statement;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** {@code SHOW}, {@code DESCRIBE} and {@code EXPLAIN}. */
public final class ShowStatements {
  private final StatementContext context;
  private final Inventory inventory;

  public ShowStatements(StatementContext context, Inventory inventory) {
    this.context = context;
    this.inventory = inventory;
  }

  public Outcome schemas() {
    return Outcome.text(List.of("name"), inventory.schemas().stream().map(schema -> row(schema)));
  }

  public Outcome tables(Statement.ShowTables show) {
    String schema = Objects.requireNonNullElse(show.schema(), context.settings().schema());
    context.requireSchema(schema);
    return Outcome.text(
        List.of("name"),
        inventory.names().stream()
            .filter(name -> show.all() || name.schema().equals(schema))
            .filter(show.pattern()::matches)
            .map(name -> row(show.all() ? name.toString() : name.name())));
  }

  public Outcome analyticalViews(Statement.ShowAnalyticalViews show) {
    String names =
        context.views().names().stream()
            .filter(show.pattern()::matches)
            .map(name -> ", " + Values.quote(name.toString()))
            .collect(joining());
    String sql =
        "SELECT name, state, base_tables, row_count, pending_changes, last_refresh_mode, last_refresh_at, hits FROM sys.views WHERE name IN (NULL"
            + names
            + ") ORDER BY name";
    return Outcome.of(context.runner().run(sql), Map.of());
  }

  public Outcome describe(Statement.Describe describe) {
    return description(inventory.describe(context.resolve(describe.name())));
  }

  public Outcome describeQuery(Statement.DescribeQuery describe) {
    return description(inventory.describeQuery(describe.query()));
  }

  public Outcome explain(Statement.Explain explain) {
    return Outcome.text(
        List.of("step", "name", "detail"),
        context.runner().explain(explain.query()).stream()
            .map(step -> row(step.step(), step.name(), step.detail())));
  }

  public Outcome createStatement(Statement.ShowCreate show) {
    TableName name = context.resolve(show.name());
    StatementContext.refuseSystemSchema(name.schema());
    String ddl =
        switch (context.existingKind(name)) {
          case TABLE -> Ddl.createTable(name, context.stored(name).definition());
          case VIEW -> createView(context.plainView(name).orElseThrow());
          case ANALYTICAL_VIEW -> context.views().createStatement(name);
        };
    return Outcome.text(List.of("statement"), Stream.of(row(ddl)));
  }

  private static String createView(PlainView view) {
    return "CREATE VIEW "
        + Ddl.name(view.name())
        + (view.columnNames().isEmpty() ? "" : " " + Ddl.names(view.columnNames()))
        + " AS "
        + view.sql();
  }

  private static Outcome description(List<ColumnDescription> columns) {
    return Outcome.of(
        List.of(
            ResultColumn.of("column_name", DataType.STRING),
            ResultColumn.of("data_type", DataType.STRING),
            ResultColumn.of("nullable", DataType.BOOLEAN),
            ResultColumn.of("primary_key", DataType.BOOLEAN),
            ResultColumn.of("default_value", DataType.STRING)),
        columns.stream()
            .map(c -> row(c.name(), c.type(), c.nullable(), c.inKey(), c.defaultValue()))
            .toList());
  }
}
