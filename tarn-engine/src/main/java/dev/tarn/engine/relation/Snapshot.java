package dev.tarn.engine.relation;

import dev.tarn.core.scan.Scan;
import dev.tarn.core.store.PlainView;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.DuckConnection;
import dev.tarn.duckdb.ScanBinder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** What one statement sees: one version of each table, from first use until it is closed. */
public final class Snapshot implements AutoCloseable {
  private final Store store;
  private final ScanBinder scans;
  private final BiFunction<Scan, List<Column>, String> selects;
  private final Map<TableName, Optional<Table>> tables;
  private final Map<String, TableVersion> current;
  private final List<Runnable> releases;
  private final Cohort cohort;
  private final boolean runsHere;
  private @Nullable List<PlainView> plainViews;

  public Snapshot(Store store, DuckConnection connection) {
    this(store, connection, new Cohort().join());
  }

  /** Takes over one member's place in the cohort. */
  public Snapshot(Store store, DuckConnection connection, Cohort cohort) {
    this.store = store;
    this.scans = connection.scans();
    this.selects = scans::select;
    this.tables = new HashMap<>();
    this.current = new HashMap<>();
    this.releases = new ArrayList<>(List.of(cohort::leave));
    this.cohort = cohort;
    this.runsHere = true;
  }

  private Snapshot(Snapshot same, BiFunction<Scan, List<Column>, String> selects) {
    this.store = same.store;
    this.scans = same.scans;
    this.selects = selects;
    this.tables = same.tables;
    this.current = same.current;
    this.releases = same.releases;
    this.cohort = same.cohort;
    this.runsHere = false;
  }

  /** The same versions, for SQL that will run elsewhere. Closing either snapshot closes both. */
  public Snapshot selectingWith(BiFunction<Scan, List<Column>, String> otherSelects) {
    return new Snapshot(this, otherSelects);
  }

  /** Whether the SQL of its scans is for this process. */
  boolean runsHere() {
    return runsHere;
  }

  /** The name that a reference of one or two parts stands for. */
  public static Optional<TableName> nameOf(List<String> path, String defaultSchema) {
    return switch (path.size()) {
      case 1 -> Optional.of(new TableName(defaultSchema, path.get(0)));
      case 2 -> Optional.of(new TableName(path.get(0), path.get(1)));
      default -> Optional.empty();
    };
  }

  public Optional<Table> table(TableName name) {
    return tables.computeIfAbsent(name, store::table);
  }

  public Optional<PlainView> plainView(TableName name) {
    if (plainViews == null) {
      plainViews = store.plainViews();
    }
    return plainViews.stream().filter(view -> view.name().equals(name)).findAny();
  }

  public TableVersion version(Table table) {
    return current.computeIfAbsent(table.id(), id -> cohort.version(table));
  }

  public Optional<TableVersion> version(Table table, long number) {
    TableVersion now = version(table);
    return now.number() == number ? Optional.of(now) : table.at(number).map(this::keep);
  }

  /** SQL for a scan of one of this snapshot's versions. */
  public String select(Scan scan, List<Column> columns) {
    return selects.apply(scan, columns);
  }

  private TableVersion keep(TableVersion version) {
    releases.add(version::close);
    return version;
  }

  @Override
  public void close() {
    try {
      scans.close();
    } finally {
      releases.forEach(Runnable::run);
      releases.clear();
    }
  }
}
