package dev.tarn.server.postgres.session;

import static java.util.Objects.requireNonNull;

import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.Rows;
import dev.tarn.engine.parse.SourceText;
import dev.tarn.server.postgres.protocol.Replies;
import dev.tarn.server.postgres.protocol.SqlState;
import dev.tarn.server.postgres.type.RowFormat;
import dev.tarn.server.postgres.type.WireType;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A statement with its values, and then its result, which may be fetched a part at a time. */
final class Portal implements AutoCloseable {
  private final @Nullable PreparedQuery origin;
  private final SourceText source;
  private final List<String> values;
  private final int[] formats;
  private @Nullable Answer answer;
  private @Nullable RowFormat format;
  private boolean finished;

  /** {@code source} has the values in it already. */
  Portal(@Nullable PreparedQuery origin, SourceText source, List<String> values, int[] formats) {
    this.origin = origin;
    this.source = source;
    this.values = values;
    this.formats = formats;
  }

  String sql() {
    return source.text();
  }

  @Nullable PreparedQuery origin() {
    return origin;
  }

  List<String> values() {
    return values;
  }

  boolean isStarted() {
    return answer != null;
  }

  /**
   * Runs the statement, unless it has run.
   *
   * @param willDescribe whether the client is about to be told the types. If not, it goes by those
   *     that it was last told for the statement.
   */
  void start(Function<SourceText, Answer> runner, ZoneId zone, boolean willDescribe) {
    if (answer != null) {
      return;
    }
    answer = runner.apply(source);
    Rows rows = answer.rows();
    if (rows != null) {
      List<WireType> types = RowFormat.typesOf(rows.columns());
      if (origin != null) {
        types = willDescribe ? origin.announce(types) : origin.announced(rows.columns(), types);
      }
      format = new RowFormat(rows.columns(), types, formats, zone);
    }
  }

  boolean returnsRows() {
    return format != null;
  }

  void describe(Replies replies) {
    if (format == null) {
      replies.signal('n');
    } else {
      format.describe(replies);
    }
  }

  /** Lets other statements run before the rest is read. */
  void pause() {
    requireNonNull(answer).pause().run();
  }

  /** Sends at most so many rows, or all for zero, and then why there are no more. */
  void send(int limit, Replies replies) {
    Answer given = requireNonNull(answer);
    long count = 0;
    if (format != null) {
      Rows rows = take(limit > 0 ? limit : Long.MAX_VALUE);
      while (rows.next()) {
        format.write(rows, replies.begin('D'));
        replies.end();
        replies.sendIfFull();
        count++;
      }
      rows.close();
      if (!finished) {
        replies.signal('s');
        return;
      }
    }
    replies.strings('C', given.countsRows() ? given.tag() + " " + count : given.tag());
  }

  /** The next rows, at most so many. Closing them leaves the rest to be read. */
  Rows take(long limit) {
    Rows rows = answer == null ? null : answer.rows();
    if (rows == null) {
      throw SqlState.NO_SUCH_CURSOR.failure("This portal has no rows to fetch");
    }
    return new Rows() {
      private long left = limit;

      @Override
      public List<ResultColumn> columns() {
        return rows.columns();
      }

      @Override
      public boolean next() {
        if (finished || left-- <= 0) {
          return false;
        }
        if (!rows.next()) {
          Portal.this.close();
        }
        return !finished;
      }

      @Override
      public @Nullable Object value(int column) {
        return rows.value(column);
      }

      @Override
      public void close() {
        if (!finished) {
          pause();
        }
      }
    };
  }

  @Override
  public void close() {
    finished = true;
    if (answer != null && answer.rows() != null) {
      answer.rows().close();
    }
  }
}
