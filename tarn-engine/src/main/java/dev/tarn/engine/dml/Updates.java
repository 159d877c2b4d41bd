package dev.tarn.engine.dml;

import dev.tarn.core.change.Operation;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.KuduProperties;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableSchema;
import dev.tarn.duckdb.DuckErrors;
import dev.tarn.duckdb.DuckTypes;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.engine.context.Outcome;
import dev.tarn.engine.context.StatementContext;
import dev.tarn.engine.convert.SourceQuery;
import dev.tarn.engine.statement.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** {@code UPDATE}, {@code DELETE} and {@code TRUNCATE}. */
public final class Updates {
  private final StatementContext context;

  public Updates(StatementContext context) {
    this.context = context;
  }

  public Outcome update(Statement.Update update) {
    Statement.Selection selection = update.selection();
    Table table = context.table(selection.table());
    try (TableWriter writer = table.writer()) {
      TableSchema schema = writer.definition().schema();
      requireKey(table, schema, "UPDATE");
      List<Column> assigned =
          Inserts.listed(
              schema, update.assignments().stream().map(Statement.Assignment::column).toList());
      boolean moves = !Collections.disjoint(assigned, schema.keyColumns());
      // Whole rows spare the embedded store a lookup. In Kudu they would overwrite what other
      // clients write to the other columns meanwhile.
      boolean whole = moves || !KuduProperties.isInCluster(writer.definition());
      List<Column> written =
          schema.columns().stream()
              .filter(c -> whole || assigned.contains(c) || schema.keyColumns().contains(c))
              .toList();
      List<String> values = new ArrayList<>();
      for (Column column : written) {
        int position = assigned.indexOf(column);
        values.add(
            position < 0
                ? stored(selection, column)
                : newValue(update.assignments().get(position), column));
      }
      RowLoader loader = new RowLoader(context, writer);
      if (!moves) {
        SourceQuery rows = select(selection, schema, values);
        return loader.load(rows, written, Operation.UPDATE, "update");
      }
      values.addAll(storedKey(selection, schema));
      return loader.move(select(selection, schema, values));
    }
  }

  public Outcome delete(Statement.Delete delete) {
    Statement.Selection selection = delete.selection();
    Table table = context.table(selection.table());
    try (TableWriter writer = table.writer()) {
      TableSchema schema = writer.definition().schema();
      requireKey(table, schema, "DELETE");
      SourceQuery keys = select(selection, schema, storedKey(selection, schema));
      return new RowLoader(context, writer)
          .load(keys, schema.keyColumns(), Operation.DELETE, "delete");
    }
  }

  public Outcome truncate(Statement.Truncate truncate) {
    if (truncate.ifExists() && context.kindOf(context.resolve(truncate.name())).isEmpty()) {
      return Outcome.DONE;
    }
    try (TableWriter writer = context.table(truncate.name()).writer()) {
      writer.truncate();
      writer.commitAndClose(Commit.of("truncate"));
      return Outcome.DONE;
    }
  }

  static void requireKey(Table table, TableSchema schema, String statement) {
    if (!schema.hasPrimaryKey()) {
      throw new TarnException(
          ErrorCode.APPEND_ONLY,
          "%s needs a primary key, and %s is a log table: it takes only INSERT and TRUNCATE",
          statement,
          table.name());
    }
  }

  private SourceQuery select(
      Statement.Selection selection, TableSchema schema, List<String> values) {
    StringBuilder sql = new StringBuilder(selection.with()).append("SELECT ");
    if (selection.joined() != null) {
      // As in PostgreSQL, a row that joins to several is changed once.
      sql.append("DISTINCT ON (").append(String.join(", ", storedKey(selection, schema)));
      sql.append(") ");
    }
    sql.append(String.join(", ", values));
    sql.append(" FROM ").append(context.resolve(selection.table()).quoted());
    if (selection.alias() != null) {
      sql.append(" AS ").append(alias(selection));
    }
    if (selection.joined() != null) {
      sql.append(", ").append(selection.joined());
    }
    if (selection.condition() != null) {
      sql.append(" WHERE (").append(selection.condition()).append(')');
    }
    try {
      List<ResultColumn> columns = context.runner().describe(sql.toString());
      if (columns.size() != values.size()) {
        throw new TarnException(
            ErrorCode.INVALID_QUERY, "Each column in SET takes one value, not * or COLUMNS()");
      }
      return SourceQuery.of(sql.toString(), columns);
    } catch (TarnException failure) {
      throw DuckErrors.withoutExcerpt(failure);
    }
  }

  private static String newValue(Statement.Assignment assignment, Column column) {
    return assignment.value() == null
        ? DuckTypes.constant(column.type(), column.defaultValue())
        : "(" + assignment.value() + ")";
  }

  private List<String> storedKey(Statement.Selection selection, TableSchema schema) {
    return schema.keyColumns().stream().map(column -> stored(selection, column)).toList();
  }

  private String stored(Statement.Selection selection, Column column) {
    return alias(selection) + "." + Names.quote(column.name());
  }

  private String alias(Statement.Selection selection) {
    return selection.alias() == null
        ? context.resolve(selection.table()).quoted()
        : Names.quote(selection.alias());
  }
}
