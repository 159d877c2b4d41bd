package dev.tarn.engine;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.engine.context.Outcome;
import dev.tarn.engine.parse.SourceText;
import dev.tarn.engine.parse.StatementParser;
import dev.tarn.engine.parse.Template;
import dev.tarn.engine.query.QueryRunner;
import dev.tarn.engine.statement.Statement;
import java.util.HashMap;
import java.util.Map;

/** A session's named statements. Each runs as if it had been written with its values. */
final class PreparedStatements {
  private static final int MOST_STATEMENTS = 10_000;
  private static final long MOST_CHARACTERS = 64 << 20;

  private final Map<String, String> byName = new HashMap<>();

  Outcome prepare(Statement.Prepare statement) {
    if (byName.size() >= MOST_STATEMENTS
        || byName.values().stream().mapToLong(String::length).sum() > MOST_CHARACTERS) {
      throw new TarnException(
          ErrorCode.LIMIT_EXCEEDED,
          "This session holds too many prepared statements: DEALLOCATE some");
    }
    byName.put(statement.name(), statement.sql());
    return Outcome.DONE;
  }

  Outcome deallocate(Statement.Deallocate statement) {
    sqlOf(statement.name());
    byName.remove(statement.name());
    return Outcome.DONE;
  }

  void clear() {
    byName.clear();
  }

  /** What an {@code EXECUTE} stands for, or any other statement as it is. */
  Statement resolve(Statement written, QueryRunner runner) {
    if (!(written instanceof Statement.Execute statement)) {
      return written;
    }
    return parse(textOf(statement, runner), statement);
  }

  /** The text that an {@code EXECUTE} stands for, with its values in it. */
  String textOf(Statement.Execute statement, QueryRunner runner) {
    // A value must mean something by itself, or it could name the statement's columns.
    statement.values().forEach(value -> runner.describe("SELECT (" + value + ")"));
    String sql = Template.of(sqlOf(statement.name())).bind(statement.values());
    return statement.explain() ? "EXPLAIN " + sql : sql;
  }

  private static Statement parse(String sql, Statement.Execute origin) {
    Statement bound = StatementParser.parse(SourceText.of(sql)).statement();
    if (bound instanceof Statement.Execute) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED,
          "%s is itself an EXECUTE: prepare a query or a change",
          origin.name());
    }
    return bound;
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
