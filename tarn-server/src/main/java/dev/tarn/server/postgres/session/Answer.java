package dev.tarn.server.postgres.session;

import dev.tarn.duckdb.Rows;
import dev.tarn.engine.Result;
import dev.tarn.engine.context.Outcome;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What running a statement gave.
 *
 * @param tag what the client is told at the end
 * @param countsRows whether the number of rows sent follows the tag
 * @param pause keeps the rows open while other statements run
 */
record Answer(String tag, @Nullable Rows rows, boolean countsRows, Runnable pause) {
  static Answer done(String tag) {
    return new Answer(tag, null, false, () -> {});
  }

  static Answer text(String tag, List<String> names, List<List<@Nullable Object>> rows) {
    return new Answer(tag, Outcome.text(names, rows.stream()).rows(), false, () -> {});
  }

  static Answer of(Result result) {
    String command = result.command();
    if (result.hasRows()) {
      return new Answer(command, result, command.equals("SELECT"), result::pause);
    }
    long count = result.changedRows().orElse(0);
    return done(
        switch (command) {
          case "INSERT" -> "INSERT 0 " + count;
          case "UPDATE", "DELETE" -> command + " " + count;
          case "CREATE TABLE" -> result.changedRows().isPresent() ? "SELECT " + count : command;
          default -> command;
        });
  }
}
