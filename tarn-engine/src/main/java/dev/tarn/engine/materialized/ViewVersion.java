package dev.tarn.engine.materialized;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.store.Table;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.engine.materialized.ViewDefinition.Base;
import dev.tarn.engine.materialized.ViewDefinition.Inlined;
import dev.tarn.engine.relation.Relation;
import dev.tarn.engine.relation.Relation.Delta;
import dev.tarn.engine.relation.Snapshot;
import dev.tarn.engine.relation.TableRelation;
import dev.tarn.engine.rollup.StateLayout;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** An analytical view as a snapshot sees it: its rows, and how they stand to its bases. */
public final class ViewVersion implements Relation {
  private final Snapshot snapshot;
  private final View view;
  private final TableRelation stored;
  private final Function<Table, Relation> relations;
  private final Map<TableName, Relation> bases = new HashMap<>();

  ViewVersion(Snapshot snapshot, View view, Function<Table, Relation> relations) {
    this.snapshot = snapshot;
    this.view = view;
    this.stored = new TableRelation(snapshot, view.table());
    this.relations = relations;
  }

  public View view() {
    return view;
  }

  /** The table that holds the view. */
  public TableRelation stored() {
    return stored;
  }

  /** Empty until the first refresh. */
  public Optional<ViewProgress> progress() {
    return ViewProgress.of(snapshot.version(view.table()), view.name());
  }

  /** Why the query no longer means what it did, if it does not. */
  public Optional<String> invalidity() {
    return Stream.concat(
            view.definition().bases().stream().flatMap(base -> invalidity(base).stream()),
            view.definition().plainViews().stream()
                .map(Inlined::plainView)
                .filter(plain -> !snapshot.plainView(plain.name()).equals(Optional.of(plain)))
                .map(plain -> "view " + plain.name() + " was dropped or replaced"))
        .findFirst();
  }

  private Optional<String> invalidity(Base base) {
    Table table = snapshot.table(base.tableName()).orElse(null);
    if (table == null || !table.id().equals(base.id())) {
      return Optional.of(base.tableName() + " was dropped");
    }
    if (ViewDefinition.isView(table)) {
      return Optional.empty();
    }
    List<Column> now = snapshot.version(table).definition().schema().columns();
    return base.columns().stream()
        .filter(then -> then.used() && now.stream().noneMatch(then::isStill))
        .map(then -> "column " + base.tableName() + "." + then.name() + " was dropped or changed")
        .findFirst();
  }

  /** Whether the bases of a valid view have just the columns that they had when it was created. */
  public boolean basesHaveTheirColumns() {
    return view.definition().bases().stream()
        .map(Base::tableName)
        .allMatch(
            name ->
                view.definition()
                    .catalog()
                    .columns(name)
                    .orElseThrow()
                    .equals(base(name).columns()));
  }

  /** One of the bases of a valid view. */
  public Relation base(TableName name) {
    return bases.computeIfAbsent(
        name,
        unused ->
            relations
                .apply(snapshot.table(name).orElseThrow())
                .narrowedTo(column -> uses(name, column)));
  }

  private boolean uses(TableName base, String column) {
    return view.definition().base(base).orElseThrow().uses(column);
  }

  public List<Relation> bases() {
    return view.definition().bases().stream().map(base -> base(base.tableName())).toList();
  }

  /**
   * What a valid view has not seen. Empty before its first refresh, or if a base's history is gone.
   */
  public Optional<Backlog> backlog() {
    return progress()
        .filter(this::isInHistory)
        .flatMap(progress -> Backlog.since(progress, bases()));
  }

  /** Whether the numbers that the last refresh recorded still stand for the versions it read. */
  public boolean isInHistory(ViewProgress progress) {
    Map<String, String> state = snapshot.version(view.table()).state();
    return bases().stream().allMatch(base -> progress.isInHistoryOf(base, state));
  }

  /** Whether a base is in a cluster and may have changed, which only reading it there can tell. */
  public boolean needsScanToFindChanges() {
    Map<String, Long> seen = progress().map(ViewProgress::baseVersions).orElse(Map.of());
    return bases().stream()
        .anyMatch(
            base ->
                snapshot.version(base.table()).isRemote()
                    && !Objects.equals(seen.get(base.table().id()), base.version()));
  }

  @Override
  public Table table() {
    return view.table();
  }

  @Override
  public long version() {
    return stored.version();
  }

  @Override
  public String mark(long version) {
    return stored.mark(version);
  }

  @Override
  public List<ResultColumn> columns() {
    return view.definition().columns();
  }

  @Override
  public List<String> key() {
    return List.of();
  }

  @Override
  public long rowCount() {
    return stored.rowCount();
  }

  @Override
  public String rows() {
    return read(stored.rows());
  }

  @Override
  public Optional<String> rowsAt(long version) {
    return stored.rowsAt(version).map(this::read);
  }

  /** Every touched group counts as removed with its old row and added with its new one. */
  @Override
  public Optional<Delta> changesSince(long earlier) {
    Delta states = stored.changesSince(earlier).orElse(null);
    if (states == null || states.changeCount() == 0) {
      return Optional.ofNullable(states);
    }
    ViewPlan plan = view.plan().filter(ViewPlan::isRepeatable).orElse(null);
    String before = plan == null ? null : stored.rowsAt(earlier).orElse(null);
    if (plan == null || before == null) {
      return Optional.empty();
    }
    return Optional.of(
        new Delta(
            states.changeCount(),
            states.changeCount(),
            () -> read(touched(stored.rows(), states, plan)),
            () -> read(touched(before, states, plan))));
  }

  private static String touched(String rows, Delta states, ViewPlan plan) {
    List<Column> groups =
        plan.block().groups().stream()
            .map(group -> requireNonNull(plan.layout().key(group)).column())
            .toList();
    if (groups.isEmpty()) {
      return rows;
    }
    String changed =
        "(" + states.addedRows().get() + ") UNION ALL (" + states.removedRows().get() + ")";
    return "SELECT s.* FROM ("
        + rows
        + ") AS s SEMI JOIN ("
        + changed
        + ") AS d ON "
        + StateLayout.sameValues(groups, "s", "d");
  }

  private String read(String storedRows) {
    return view.read("(" + storedRows + ")");
  }
}
