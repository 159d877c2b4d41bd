package dev.tarn.engine.advice;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.QueryLog.Entry;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.syntax.NotUnderstood;
import dev.tarn.duckdb.syntax.QueryTree;
import dev.tarn.engine.aggregate.Measure;
import dev.tarn.engine.block.Block;
import dev.tarn.engine.block.BlockReader;
import dev.tarn.engine.query.QueryRunner;
import dev.tarn.engine.query.Reads;
import dev.tarn.engine.relation.Snapshot;
import dev.tarn.engine.routing.Router;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What the query history asks of the tables.
 *
 * @param demands the aggregating SELECTs, those of the most expensive queries first
 * @param read every table and view that a query names
 */
record Workload(List<Demand> demands, Set<TableName> read) {
  // Each costs a scan or two to size.
  private static final int MAX_DEMANDS = 200;
  private static final Pattern QUERY =
      Pattern.compile("(?is)(?:\\s|\\(|--[^\\n]*+|/\\*.*?\\*/)*+(?:select|with|from)\\b.*");

  /** A SELECT of a query, and the runs of that query. */
  record Demand(Block block, String sql, long runs, double millis) {}

  static Workload of(List<Entry> history, QueryRunner runner, Snapshot snapshot) {
    Map<List<String>, List<Entry>> runsByText =
        history.stream()
            .filter(entry -> entry.errorCode() == null && QUERY.matcher(entry.sql()).matches())
            .collect(
                Collectors.groupingBy(
                    entry -> List.of(entry.schema(), entry.sql()),
                    LinkedHashMap::new,
                    Collectors.toList()));
    Workload workload = new Workload(new ArrayList<>(), new HashSet<>());
    runsByText.values().stream()
        .sorted(Comparator.comparingDouble(runs -> -millis(runs)))
        .forEach(runs -> workload.add(runs, runner, snapshot));
    return workload;
  }

  private static double millis(List<Entry> runs) {
    return runs.stream().mapToDouble(Entry::elapsedMillis).sum();
  }

  private void add(List<Entry> runs, QueryRunner runner, Snapshot snapshot) {
    Entry query = runs.get(0);
    Reads reads;
    try {
      reads = runner.describe(snapshot, query.sql(), query.schema()).reads();
    } catch (TarnException e) {
      if (e.code() == ErrorCode.CANCELLED) {
        throw e;
      }
      // What it read has since been dropped or changed.
      return;
    }
    reads.tables().forEach(table -> read.add(table.name()));
    if (!reads.tables().isEmpty() && demands.size() < MAX_DEMANDS) {
      addSelects(query.sql(), query.schema(), runs, runner.context(), snapshot);
      reads
          .plainViews()
          .forEach(
              view ->
                  addSelects(view.sql(), view.defaultSchema(), runs, runner.context(), snapshot));
    }
  }

  private void addSelects(
      String sql, String schema, List<Entry> runs, Router.Context context, Snapshot snapshot) {
    for (QueryTree.Site site :
        context.duck().parser().parse(sql).map(QueryTree::selects).orElse(List.of())) {
      try {
        Block block =
            BlockReader.read(
                site.select(),
                schema,
                context.catalog().names(snapshot),
                context.duck().parser(),
                context.oracle());
        if (block.aggregates()) {
          block.aggregateCalls().forEach(call -> Measure.of(call, context.oracle()));
          demands.add(new Demand(block, runs.get(0).sql(), runs.size(), millis(runs)));
        }
      } catch (NotUnderstood ignored) {
        // No view could answer this SELECT, though one may answer another inside it.
      }
    }
  }
}
