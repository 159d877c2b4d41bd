package dev.tarn.engine.materialized;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.syntax.NotUnderstood;
import dev.tarn.engine.relation.Relation;
import dev.tarn.engine.relation.Relation.Delta;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The changes to a view's bases since its last refresh. */
public final class Backlog {
  private final Map<TableName, Behind> bases;

  private record Behind(Relation relation, long version, Delta delta) {}

  private Backlog(Map<TableName, Behind> bases) {
    this.bases = bases;
  }

  static Optional<Backlog> since(ViewProgress progress, List<Relation> relations) {
    Map<TableName, Behind> bases = new LinkedHashMap<>();
    for (Relation base : relations) {
      long version = requireNonNull(progress.baseVersions().get(base.table().id()));
      Optional<Delta> delta = base.changesSince(version);
      if (delta.isEmpty()) {
        return Optional.empty();
      }
      bases.put(base.table().name(), new Behind(base, version, delta.get()));
    }
    return Optional.of(new Backlog(bases));
  }

  public long changeCount() {
    return bases.values().stream().mapToLong(base -> base.delta.changeCount()).sum();
  }

  /** How many rows the bases hold now. */
  public long baseRows() {
    return bases.values().stream().mapToLong(base -> base.relation.rowCount()).sum();
  }

  /** Whether there is more to add and take away than there are rows to read afresh. */
  public boolean outnumbersRows() {
    long touched =
        bases.values().stream().mapToLong(base -> base.delta.added() + base.delta.removed()).sum();
    return touched > baseRows() && changeCount() >= baseRows();
  }

  public Delta delta(TableName base) {
    return behind(base).delta;
  }

  String rowsNow(TableName base) {
    return behind(base).relation.rows();
  }

  /** Throws {@link NotUnderstood} if that version is no longer kept. */
  String rowsBefore(TableName name) {
    Behind base = behind(name);
    return base.delta.changeCount() == 0
        ? base.relation.rows()
        : base.relation
            .rowsAt(base.version)
            .orElseThrow(() -> new NotUnderstood("the history of " + name + " is gone"));
  }

  private Behind behind(TableName base) {
    return requireNonNull(bases.get(base));
  }
}
