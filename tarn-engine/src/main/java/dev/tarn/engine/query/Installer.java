package dev.tarn.engine.query;

import dev.tarn.core.scan.Filter;
import dev.tarn.core.scan.Scan;
import dev.tarn.core.scan.ScanPart;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.Namespace;
import dev.tarn.duckdb.Namespace.Entry;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.engine.query.Binding.Computed;
import dev.tarn.engine.query.Binding.Derived;
import dev.tarn.engine.query.Binding.Scanned;
import dev.tarn.engine.relation.DuckSession;
import dev.tarn.engine.relation.Snapshot;
import dev.tarn.engine.relation.TableRelation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Shows a query's bindings to DuckDB: as stand-ins to the planner, and as pruned scans to the
 * runner.
 */
final class Installer {
  private final DuckSession duck;
  private final Snapshot snapshot;
  private final boolean mayReachOthers;

  /**
   * {@code mayReachOthers} if the query names anything that has no binding, such as a dropped
   * table.
   */
  Installer(DuckSession duck, Snapshot snapshot, boolean mayReachOthers) {
    this.mayReachOthers = mayReachOthers;
    this.duck = duck;
    this.snapshot = snapshot;
  }

  /** The names and types of a query's result. */
  List<ResultColumn> describe(String sql, List<Binding> bindings) {
    show(duck.planner(), bindings.stream().map(Installer::standIn).toList());
    return duck.planner().connection().describe(sql);
  }

  /** What the query needs of each scanned binding, where that can spare any file. */
  Map<TableName, Filter> filters(String sql, List<Binding> bindings) {
    Map<TableName, List<Column>> prunable = new HashMap<>();
    for (Binding binding : bindings) {
      if (binding instanceof Scanned scanned
          && scanned.version().scan(Filter.ALL).totalFiles() > 1) {
        prunable.put(scanned.name(), scanned.columns());
      }
    }
    if (prunable.isEmpty()) {
      return Map.of();
    }
    show(duck.planner(), bindings.stream().map(Installer::standIn).toList());
    return duck.planFilters().of(sql, prunable);
  }

  /** Makes the runner ready for the query, and returns its {@code scan} steps. */
  List<PlanStep> install(List<Binding> bindings, Map<TableName, Filter> filters) {
    List<PlanStep> steps = new ArrayList<>();
    List<Entry> entries = new ArrayList<>();
    for (Binding binding : bindings) {
      if (binding instanceof Scanned scanned) {
        Scan scan = scanned.version().scan(filters.getOrDefault(scanned.name(), Filter.ALL));
        steps.add(new PlanStep("scan", scanned.label().toString(), describe(scan)));
        entries.add(
            Entry.scan(
                scanned.name(), scanned.wrap().apply(snapshot.select(scan, scanned.columns()))));
      } else if (binding instanceof Computed computed) {
        entries.add(Entry.scan(computed.name(), computed.rows().get()));
      } else {
        entries.add(standIn(binding));
      }
    }
    show(duck.runner(), entries);
    return steps;
  }

  private void show(Namespace namespace, List<Entry> entries) {
    if (mayReachOthers) {
      namespace.clear();
    }
    namespace.show(entries);
  }

  private static String describe(Scan scan) {
    long logged =
        scan.parts().stream()
            .filter(ScanPart.Batches.class::isInstance)
            .mapToLong(ScanPart::rowCount)
            .sum();
    return String.format(
            Locale.ROOT,
            "%d of %d files, %,d rows",
            scan.fileCount(),
            scan.totalFiles(),
            scan.rowCount())
        + (logged == 0 ? "" : String.format(Locale.ROOT, " (%,d of them in the log)", logged));
  }

  private static Entry standIn(Binding binding) {
    if (binding instanceof Derived derived) {
      return Entry.query(derived.name(), derived.columnNames(), derived.sql());
    }
    return Entry.standIn(
        binding.name(),
        binding instanceof Scanned scanned
            ? TableRelation.resultColumns(scanned.columns())
            : ((Computed) binding).columns());
  }
}
