package dev.tarn.engine;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.engine.context.Outcome;
import dev.tarn.engine.parse.Parameters;
import dev.tarn.engine.parse.SourceText;
import dev.tarn.engine.parse.StatementParser;
import dev.tarn.engine.query.QueryRunner;
import dev.tarn.engine.statement.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** A session's named statements. Each runs as if it had been written with its values. */
final class PreparedStatements {
  private final QueryRunner runner;
  private final Function<Statement, Outcome> dispatcher;
  private final Map<String, String> byName = new HashMap<>();

  PreparedStatements(QueryRunner runner, Function<Statement, Outcome> dispatcher) {
    this.runner = runner;
    this.dispatcher = dispatcher;
  }

  Outcome prepare(Statement.Prepare statement) {
    byName.put(statement.name(), statement.sql());
    return Outcome.DONE;
  }

  Outcome deallocate(Statement.Deallocate statement) {
    sqlOf(statement.name());
    byName.remove(statement.name());
    return Outcome.DONE;
  }

  Outcome execute(Statement.Execute statement) {
    // A value must mean something by itself, or it could name the statement's columns.
    statement.values().forEach(value -> runner.describe("SELECT (" + value + ")"));
    String sql = Parameters.bind(sqlOf(statement.name()), statement.values());
    Statement bound =
        StatementParser.parse(SourceText.of(statement.explain() ? "EXPLAIN " + sql : sql))
            .statement();
    if (bound instanceof Statement.Execute) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED,
          "%s is itself an EXECUTE: prepare a query or a change",
          statement.name());
    }
    return dispatcher.apply(bound);
  }

  private String sqlOf(String name) {
    String sql = byName.get(name);
    if (sql == null) {
      throw new TarnException(
          ErrorCode.INVALID_QUERY,
          "This session has no prepared statement %s: PREPARE it first",
          name);
    }
    return sql;
  }
}
