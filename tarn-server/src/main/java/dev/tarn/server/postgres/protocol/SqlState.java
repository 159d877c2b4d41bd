package dev.tarn.server.postgres.protocol;

import com.google.errorprone.annotations.FormatMethod;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.engine.text.SqlStates;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's codes for failures, and the one for each of Tarn's. */
public enum SqlState {
  PROTOCOL_VIOLATION("08P01", ErrorCode.PROTOCOL_VIOLATION),
  CONNECTION_LOST("08006", ErrorCode.CANCELLED),
  BAD_ENCODING("22021", ErrorCode.INVALID_VALUE),
  BAD_BINARY_VALUE("22P03", ErrorCode.INVALID_VALUE),
  BAD_COPY_DATA("22P04", ErrorCode.MALFORMED_RECORD),

  NO_TRANSACTION("25P01", ErrorCode.INVALID_QUERY),
  NO_SUCH_STATEMENT("26000", ErrorCode.INVALID_QUERY),
  LOGIN_REFUSED("28000", ErrorCode.AUTHENTICATION_FAILED),
  NO_SUCH_CURSOR("34000", ErrorCode.INVALID_QUERY),
  NO_SUCH_SAVEPOINT("3B001", ErrorCode.INVALID_QUERY),
  NO_SUCH_DATABASE("3D000", ErrorCode.SCHEMA_NOT_FOUND),
  NO_SUCH_SETTING("42704", ErrorCode.INVALID_SETTING),
  DUPLICATE_CURSOR("42P03", ErrorCode.ALREADY_EXISTS),
  DUPLICATE_STATEMENT("42P05", ErrorCode.ALREADY_EXISTS),
  TOO_MANY_CONNECTIONS("53300", ErrorCode.SERVER_BUSY),
  SHUTTING_DOWN("57P01", ErrorCode.SERVER_BUSY),
  IDLE_TOO_LONG("57P05", ErrorCode.LIMIT_EXCEEDED),
  RESULT_TYPE_CHANGED("0A000", ErrorCode.NOT_SUPPORTED);

  private final String state;
  private final ErrorCode code;

  SqlState(String state, ErrorCode code) {
    this.state = state;
    this.code = code;
  }

  /** A failure that keeps this state, whatever wraps it on its way through the engine. */
  @FormatMethod
  public TarnException failure(String format, @Nullable Object... arguments) {
    return new TarnException(code, new Marker(this), format, arguments);
  }

  boolean marks(Throwable failure) {
    return marked(failure) == this;
  }

  /** Whether the connection cannot go on after a failure. */
  public static boolean isFatal(TarnException failure) {
    return of(failure).matches("08...|28...|3D000|53300|57P0.");
  }

  static String of(TarnException failure) {
    SqlState marked = marked(failure);
    return marked == null ? SqlStates.of(failure) : marked.state;
  }

  private static @Nullable SqlState marked(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof Marker marker) {
        return marker.state;
      }
    }
    return null;
  }

  private static final class Marker extends Exception {
    private final SqlState state;

    Marker(SqlState state) {
      super(state.state, null, false, false);
      this.state = state;
    }
  }
}
