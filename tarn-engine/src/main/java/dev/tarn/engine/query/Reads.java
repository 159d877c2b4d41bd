package dev.tarn.engine.query;

import dev.tarn.core.store.PlainView;
import dev.tarn.core.store.Table;
import dev.tarn.duckdb.syntax.QueryTree;
import java.util.ArrayList;
import java.util.List;

/**
 * What a query reads, itself or through plain views.
 *
 * @param tables tables and analytical views, as they are now
 * @param others the names of all else: system tables, past versions, table functions and files
 * @param trees the query and the plain views' queries
 */
public record Reads(
    List<Table> tables, List<PlainView> plainViews, List<String> others, List<QueryTree> trees) {
  static Reads none() {
    return new Reads(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
  }
}
