package dev.tarn.engine.query;

import dev.tarn.core.scan.Filter;
import dev.tarn.core.scan.Scan;
import dev.tarn.core.scan.ScanPart;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Derivation;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.Namespace;
import dev.tarn.duckdb.Namespace.Entry;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.syntax.PlanFilters.Need;
import dev.tarn.engine.query.Binding.Computed;
import dev.tarn.engine.query.Binding.Derived;
import dev.tarn.engine.query.Binding.Scanned;
import dev.tarn.engine.relation.DuckSession;
import dev.tarn.engine.relation.Projection;
import dev.tarn.engine.relation.Snapshot;
import dev.tarn.engine.relation.TableRelation;
import java.time.Instant;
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
    return duck.planner().describe(sql);
  }

  /**
   * What the query needs of each scanned binding, where that can spare any file or any column that
   * would be fetched. Planning costs as much as a small query.
   */
  Map<TableName, Need> needs(String sql, List<Binding> bindings, boolean hasCondition) {
    Map<TableName, List<Column>> prunable = new HashMap<>();
    for (Binding binding : bindings) {
      if (binding instanceof Scanned scanned
          && (scanned.version().isRemote()
              || (hasCondition && scanned.version().scan(Filter.ALL).totalFiles() > 1))) {
        prunable.put(scanned.name(), scanned.columns());
      }
    }
    if (prunable.isEmpty()) {
      return Map.of();
    }
    show(duck.planner(), bindings.stream().map(Installer::standIn).toList());
    if (duck.planner().mayReadClock(sql)) {
      // Files that one moment's conditions leave out may hold rows for the next.
      Instant now = Instant.now();
      duck.planner().stopClock(now);
      duck.runner().stopClock(now);
    }
    return duck.planFilters().of(sql, prunable);
  }

  /** Makes the runner ready for the query, and returns its {@code scan} steps. */
  List<PlanStep> install(List<Binding> bindings, Map<TableName, Need> needs) {
    List<PlanStep> steps = new ArrayList<>();
    List<Entry> entries = new ArrayList<>();
    for (Binding binding : bindings) {
      if (binding instanceof Scanned scanned) {
        Need need = needs.get(scanned.name());
        Scan scan = scanned.version().scan(need == null ? Filter.ALL : need.filter());
        List<Column> read = need == null ? scanned.columns() : columnsRead(scanned, need);
        String rows = Projection.select(snapshot, scan, scanned.columns(), read::contains);
        entries.add(Entry.scan(scanned.name(), scanned.wrap().apply(rows)));
        steps.add(
            new PlanStep(
                "scan",
                scanned.label().toString(),
                scan.isRemote() ? describeRemote(scan, read, scanned.columns()) : describe(scan)));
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

  // A patch is laid over a view's rows by their keys, which the plan does not show.
  private static List<Column> columnsRead(Scanned scanned, Need need) {
    TableDefinition table = scanned.version().definition();
    List<Column> keys = Derivation.isDerived(table) ? table.schema().keyColumns() : List.of();
    return scanned.columns().stream()
        .filter(column -> need.columns().contains(column) || keys.contains(column))
        .toList();
  }

  private static String describeRemote(Scan scan, List<Column> read, List<Column> columns) {
    return String.format(
        Locale.ROOT,
        "%d of %d tablets, %,d rows, %d of %d columns",
        scan.parts().stream().mapToInt(part -> ((ScanPart.Remote) part).tabletCount()).sum(),
        scan.totalFiles(),
        scan.rowCount(),
        read.size(),
        columns.size());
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
