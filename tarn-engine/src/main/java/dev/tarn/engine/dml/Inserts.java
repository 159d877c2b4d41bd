package dev.tarn.engine.dml;

import dev.tarn.core.change.Operation;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Ddl;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableSchema;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.engine.context.Outcome;
import dev.tarn.engine.context.StatementContext;
import dev.tarn.engine.convert.SourceQuery;
import dev.tarn.engine.convert.ValueRows;
import dev.tarn.engine.statement.RowSource;
import dev.tarn.engine.statement.RowSource.Cell;
import dev.tarn.engine.statement.RowSource.CellKind;
import dev.tarn.engine.statement.Statement;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** {@code INSERT} and {@code UPSERT}. */
public final class Inserts {
  private final StatementContext context;
  private final SharedCommits sharedCommits;

  public Inserts(StatementContext context, SharedCommits sharedCommits) {
    this.context = context;
    this.sharedCommits = sharedCommits;
  }

  public Outcome run(Statement.Insert insert) {
    Operation operation = insert.upsert() ? Operation.UPSERT : Operation.INSERT;
    return writeShared(insert, operation) ? Outcome.changed(1) : writeAlone(insert, operation);
  }

  /** Only one row of literals can share a commit: it reads nothing, and is rejected as a whole. */
  private boolean writeShared(Statement.Insert insert, Operation operation) {
    return insert.with().isEmpty()
        && insert.source() instanceof RowSource.FromValues values
        && values.rows().size() == 1
        && ValueRows.mayBeLiterals(values.rows().get(0))
        && sharedCommits.write(
            context.resolve(insert.table()),
            () -> context.table(insert.table()),
            operation,
            schema -> literalRow(insert, values, schema));
  }

  private static Optional<@Nullable Object[]> literalRow(
      Statement.Insert insert, RowSource.FromValues values, TableSchema schema) {
    if (insert.upsert() && !schema.hasPrimaryKey()) {
      return Optional.empty();
    }
    try {
      List<Column> targets = targets(schema, insert.columns());
      return ValueRows.literals(rows(insert, values, targets).get(0), targets)
          .map(literals -> RowLoader.spread(literals, RowLoader.places(schema, targets)));
    } catch (TarnException raisedAgainWhenAlone) {
      return Optional.empty();
    }
  }

  private Outcome writeAlone(Statement.Insert insert, Operation operation) {
    Table table = context.table(insert.table());
    try (TableWriter writer = table.writer()) {
      TableSchema schema = writer.definition().schema();
      if (insert.upsert()) {
        Updates.requireKey(table, schema, "UPSERT");
      }
      List<Column> targets = targets(schema, insert.columns());
      RowLoader loader = new RowLoader(context, writer);
      String word = Names.fold(operation.name());
      if (insert.source() instanceof RowSource.FromValues values) {
        return loader.load(
            insert.with(),
            List.of(rows(insert, values, targets)).iterator(),
            targets,
            operation,
            word);
      }
      if (insert.source() instanceof RowSource.Streamed streamed) {
        return loader.load("", new Chunks(streamed.rows(), targets), targets, operation, word);
      }

      String query = ((RowSource.FromQuery) insert.source()).sql();
      String sql =
          insert.with().isEmpty() ? query : insert.with() + "SELECT * FROM (" + query + ")";
      List<ResultColumn> columns = context.columnsOf(sql);
      if (insert.byName()) {
        targets = listed(schema, columns.stream().map(ResultColumn::name).toList());
      }
      requireWidth("The query", columns.size(), targets);
      return loader.load(SourceQuery.of(sql, columns), targets, operation, word);
    }
  }

  /** The columns that a list names, or all of them for an empty list. */
  public static List<Column> targets(TableSchema schema, List<String> names) {
    return names.isEmpty() ? schema.columns() : listed(schema, names);
  }

  /** Fails unless there is one value for each column. */
  public static void requireWidth(String what, int width, List<Column> targets) {
    if (width != targets.size()) {
      throw new TarnException(
          ErrorCode.INVALID_QUERY,
          "%s has %d %s, but the columns to fill are %s: give one value for each",
          what,
          width,
          width == 1 ? "value" : "values",
          Ddl.names(targets.stream().map(Column::name).toList()));
    }
  }

  static List<Column> listed(TableSchema schema, List<String> names) {
    Set<Column> columns = new LinkedHashSet<>();
    for (String name : names) {
      if (!columns.add(schema.column(name))) {
        throw new TarnException(
            ErrorCode.INVALID_QUERY, "Column %s is given a value twice: keep one", name);
      }
    }
    return List.copyOf(columns);
  }

  private static List<List<Cell>> rows(
      Statement.Insert insert, RowSource.FromValues values, List<Column> targets) {
    if (insert.byName()) {
      throw new TarnException(
          ErrorCode.INVALID_QUERY, "BY NAME needs a query: for VALUES, list the columns instead");
    }
    if (values.rows().get(0).isEmpty()) {
      return List.of(Collections.nCopies(targets.size(), new Cell(CellKind.DEFAULT, "DEFAULT")));
    }
    for (int row = 0; row < values.rows().size(); row++) {
      requireWidth("Row " + (row + 1), values.rows().get(row).size(), targets);
    }
    return values.rows();
  }
}
