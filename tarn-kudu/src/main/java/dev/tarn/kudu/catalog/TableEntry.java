package dev.tarn.kudu.catalog;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.store.Commit;
import dev.tarn.core.table.Derivation;
import dev.tarn.core.table.KuduProperties;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * What the warehouse's catalog knows of a table in Kudu. Times and versions are microseconds of the
 * cluster's clock.
 *
 * @param definition as it was last seen in Kudu, or for a view as it was declared
 * @param createdId Kudu's id of the table that Tarn created, and so may delete; empty if attached
 * @param state as the commits left it
 */
public record TableEntry(
    String id,
    TableName name,
    TableDefinition definition,
    String createdId,
    Sighting seen,
    Timeline timeline,
    Map<String, String> state) {

  /** Says that only this warehouse writes the table, so that its commits can be isolated. */
  public static final String EXCLUSIVE = "kudu.exclusive";

  /** Which table had the name when Tarn last looked, and its tablets. */
  public record Sighting(String kuduId, Set<String> tablets) {}

  public String kuduName() {
    return requireNonNull(definition.properties().get(KuduProperties.TABLE_NAME));
  }

  public boolean isDerived() {
    return Derivation.isDerived(definition);
  }

  public boolean isExclusive() {
    return isDerived() || "true".equalsIgnoreCase(definition.properties().get(EXCLUSIVE));
  }

  public TableEntry with(TableDefinition next) {
    return new TableEntry(id, name, next, createdId, seen, timeline, state);
  }

  public TableEntry with(Sighting next) {
    return new TableEntry(id, name, definition, createdId, next, timeline, state);
  }

  public TableEntry with(Timeline next) {
    return new TableEntry(id, name, definition, createdId, seen, next, state);
  }

  public TableEntry detached() {
    return new TableEntry(id, name, definition, "", seen, timeline, state);
  }

  public TableEntry committed(long version, Commit commit) {
    Map<String, String> next = new HashMap<>(state);
    next.putAll(commit.state());
    next.values().removeIf(String::isEmpty);
    return new TableEntry(
        id,
        name,
        definition,
        createdId,
        seen,
        timeline.committed(version, commit.operation()),
        next);
  }

  /**
   * After rows went in a way that no diff scan shows. What a view recorded of its rows no longer
   * holds, so it counts as never refreshed.
   */
  public TableEntry afterLoss(long now, String operation) {
    if (!isExclusive()) {
      return with(timeline.from(now));
    }
    return new TableEntry(
        id,
        name,
        definition,
        createdId,
        seen,
        timeline.committed(now, operation).from(now),
        isDerived() ? Map.of() : state);
  }
}
