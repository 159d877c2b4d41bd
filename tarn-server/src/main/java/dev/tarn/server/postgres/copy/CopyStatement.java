package dev.tarn.server.postgres.copy;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import dev.tarn.engine.statement.ObjectName;
import dev.tarn.server.postgres.sql.Words;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code COPY}, between a table or a query and the client.
 *
 * @param table null where there is a query
 * @param columns empty for all of them
 */
public record CopyStatement(
    @Nullable ObjectName table,
    List<String> columns,
    @Nullable String query,
    boolean isIncoming,
    CopyOptions options) {

  /** Reads what follows the first word. */
  public static CopyStatement read(Words words) {
    String query = words.at("(") ? words.bracketed() : null;
    ObjectName table = query == null ? table(words) : null;
    List<String> columns = table != null && words.at("(") ? words.names() : List.of();
    boolean incoming = table != null && words.take("from");
    if (!incoming) {
      words.expect("to");
    }
    if (!words.takeAny("stdin", "stdout")) {
      throw new TarnException(
          ErrorCode.PERMISSION_DENIED,
          "COPY reaches no file or program of the server: use STDIN or STDOUT, as psql's \\copy does");
    }
    return new CopyStatement(table, columns, query, incoming, CopyOptions.read(words));
  }

  /** The query for the rows that go out. */
  public String source() {
    if (table == null) {
      return requireNonNull(query);
    }
    return "SELECT "
        + (columns.isEmpty() ? "*" : columns.stream().map(Names::quote).collect(joining(", ")))
        + " FROM "
        + (table.schema() == null ? "" : Names.quote(table.schema()) + ".")
        + Names.quote(table.name());
  }

  private static ObjectName table(Words words) {
    String first = words.name();
    if (!words.take(".")) {
      return new ObjectName(null, first);
    }
    String second = words.name();
    return first.equals("tarn") && words.take(".")
        ? new ObjectName(second, words.name())
        : new ObjectName(first, second);
  }
}
