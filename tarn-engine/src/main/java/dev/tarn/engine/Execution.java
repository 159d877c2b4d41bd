package dev.tarn.engine;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.QueryLog;
import dev.tarn.engine.parse.ParsedStatement;
import dev.tarn.engine.parse.Position;
import dev.tarn.engine.parse.SourceText;
import dev.tarn.engine.parse.StatementParser;
import dev.tarn.engine.query.QueryRunner;
import dev.tarn.engine.relation.SessionSettings;
import dev.tarn.engine.statement.Statement;
import dev.tarn.engine.system.QueryHistory;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One run of a statement: it says where failures happened, and ends as an entry of the history. */
final class Execution {
  private final Instant startedAt = Instant.now();
  private final long startNanos = System.nanoTime();
  private final String typed;
  private final @Nullable String user;
  private final String schema;
  private final Duration timeout;
  private final @Nullable QueryHistory history;
  private final Activity activity;
  private final QueryRunner runner;
  private @Nullable Position position;
  private boolean ended;

  Execution(
      String typed,
      @Nullable String user,
      SessionSettings settings,
      @Nullable QueryHistory history,
      Activity activity,
      QueryRunner runner) {
    this.typed = typed;
    this.user = user;
    this.schema = settings.schema();
    this.timeout = settings.statementTimeout();
    this.history = history;
    this.activity = activity;
    this.runner = runner;
  }

  Statement parse(SourceText source) {
    ParsedStatement parsed = StatementParser.parse(source);
    position = parsed.position();
    return parsed.statement();
  }

  void pause() {
    activity.end(runner);
  }

  /** Makes this the session's work again, with a fresh time limit. */
  void resume() {
    if (!ended && !activity.isOn(runner)) {
      activity.begin(runner, timeout);
    }
  }

  void succeed(long rowCount, Map<String, String> views) {
    end(rowCount, views, null);
  }

  /** Returns the failure as the user should see it. The parser's have their position already. */
  TarnException fail(Throwable failure) {
    TarnException error =
        failure instanceof StackOverflowError
            ? new TarnException(
                ErrorCode.LIMIT_EXCEEDED, "The statement is nested too deeply: simplify it")
            : activity.explain(TarnException.from(failure));
    end(0, Map.of(), error.code().name());
    return position == null ? error : position.locate(error);
  }

  private void end(long rowCount, Map<String, String> views, @Nullable String errorCode) {
    if (ended) {
      return;
    }
    ended = true;
    activity.end(runner);
    if (history != null) {
      double millis = TimeUnit.NANOSECONDS.toMicros(System.nanoTime() - startNanos) / 1000.0;
      String sql = QueryHistory.keptText(typed);
      history.add(
          new QueryLog.Entry(startedAt, sql, schema, millis, rowCount, views, errorCode, user));
    }
  }
}
