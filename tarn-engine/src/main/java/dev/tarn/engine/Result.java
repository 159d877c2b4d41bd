package dev.tarn.engine;

import static java.util.Objects.requireNonNull;

import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.Rows;
import dev.tarn.engine.access.Command;
import dev.tarn.engine.context.Outcome;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** What a statement gave. One without rows has no columns. */
public final class Result implements Rows {
  private final Command command;
  private final Outcome outcome;
  private final @Nullable Rows rows;
  private final Execution execution;
  private long rowsRead;
  private boolean closed;
  private boolean kept;

  Result(Command command, Outcome outcome, Execution execution) {
    this.command = command;
    this.outcome = outcome;
    this.rows = outcome.rows();
    this.execution = execution;
    if (rows == null) {
      execution.succeed(outcome.changedRows().orElse(0), Map.of());
    }
  }

  /** The statement's first words, such as {@code SELECT} or {@code CREATE TABLE}. */
  public String command() {
    return command.words();
  }

  /** Whether the statement has made a change that lasts beyond the session. */
  public boolean changedWarehouse() {
    return command.effect() == Command.Effect.CHANGES_WAREHOUSE && changedRows().orElse(1) > 0;
  }

  /**
   * Keeps the result open while the session runs other statements, and stops its time limit until
   * the next row is read.
   */
  public void pause() {
    kept = true;
    execution.pause();
  }

  boolean isKept() {
    return kept && !closed;
  }

  /** Whether the statement is of a kind that returns rows, even if there are none. */
  public boolean hasRows() {
    return rows != null;
  }

  /** How many rows were written or removed, for the statements that count them. */
  public OptionalLong changedRows() {
    return outcome.changedRows();
  }

  /** The analytical views that the query was routed to. */
  public List<String> views() {
    return outcome.views().values().stream().sorted().toList();
  }

  @Override
  public List<ResultColumn> columns() {
    return rows == null ? List.of() : rows.columns();
  }

  @Override
  public boolean next() {
    if (closed) {
      throw new IllegalStateException("The result is closed");
    }
    try {
      execution.resume();
      boolean more = rows != null && rows.next();
      if (more) {
        rowsRead++;
      } else {
        execution.succeed(rowsRead, outcome.views());
      }
      return more;
    } catch (RuntimeException failure) {
      throw execution.fail(failure);
    }
  }

  @Override
  public @Nullable Object value(int column) {
    try {
      return requireNonNull(rows, "no rows").value(column);
    } catch (RuntimeException failure) {
      throw execution.fail(failure);
    }
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      execution.succeed(rowsRead, outcome.views());
      if (rows != null) {
        rows.close();
      }
    }
  }
}
