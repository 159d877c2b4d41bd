package dev.tarn.engine.query;

import dev.tarn.duckdb.Rows;
import java.util.Map;

/** A query's rows. Its tables' versions stay open until it is closed. */
public interface QueryResult extends Rows {
  /** The names of the views that answer it, by their tables' ids. */
  Map<String, String> views();
}
