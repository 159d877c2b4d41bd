package dev.tarn.engine.script;

import dev.tarn.duckdb.Rows;
import java.util.List;

/** Something that runs a script's statements: an empty warehouse, and one session on it. */
public interface ScriptTarget {
  /** Runs one statement. A failure is a {@code TarnException}. */
  Rows execute(String sql);

  /** The notices so far. The runner clears the list before each step. */
  List<String> notices();

  /** Closes the warehouse and opens it again, with a new session. */
  void reopen();

  /** Whether the steps marked {@code with} this feature cannot run here. */
  default boolean lacks(String feature) {
    return false;
  }
}
