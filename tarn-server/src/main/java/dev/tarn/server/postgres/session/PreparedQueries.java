package dev.tarn.server.postgres.session;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.server.postgres.protocol.SqlState;
import java.util.HashMap;
import java.util.Map;

/** A connection's prepared statements, within a bound on their memory. */
final class PreparedQueries {
  private static final int CHARACTERS_PER_STATEMENT = 1000;
  private static final int CHARACTERS_PER_PARAMETER = 8;

  private final Map<String, PreparedQuery> byName = new HashMap<>();
  private final long budget;
  private long used;

  PreparedQueries(int maxMessageBytes) {
    this.budget = (16L << 20) + 2L * maxMessageBytes;
  }

  void add(String name, PreparedQuery query) {
    if (!name.isEmpty() && byName.containsKey(name)) {
      throw SqlState.DUPLICATE_STATEMENT.failure("prepared statement \"%s\" already exists", name);
    }
    remove(name);
    if (!name.isEmpty() && used + weight(name, query) > budget) {
      throw new TarnException(
          ErrorCode.LIMIT_EXCEEDED,
          "This connection holds too many prepared statements: close some");
    }
    used += weight(name, query);
    byName.put(name, query);
  }

  PreparedQuery get(String name) {
    PreparedQuery query = byName.get(name);
    if (query == null) {
      throw SqlState.NO_SUCH_STATEMENT.failure("prepared statement \"%s\" does not exist", name);
    }
    return query;
  }

  /** Says whether there was one. */
  @CanIgnoreReturnValue
  boolean remove(String name) {
    PreparedQuery query = byName.remove(name);
    used -= query == null ? 0 : weight(name, query);
    return query != null;
  }

  void clear() {
    byName.clear();
    used = 0;
  }

  private static long weight(String name, PreparedQuery query) {
    return (long) CHARACTERS_PER_STATEMENT
        + name.length()
        + query.sql().length()
        + (long) CHARACTERS_PER_PARAMETER * query.parameterCount();
  }
}
