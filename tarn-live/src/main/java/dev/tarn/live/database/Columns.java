package dev.tarn.live.database;

import java.util.Set;
import java.util.TreeSet;

/**
 * A source table's columns, each as its name and type.
 *
 * @param filled those that have values in old rows from the moment that they are added
 */
public record Columns(Set<String> all, Set<String> filled) {
  static Columns none() {
    return new Columns(new TreeSet<>(), new TreeSet<>());
  }

  void add(String column, boolean isFilled) {
    all.add(column);
    if (isFilled) {
      filled.add(column);
    }
  }

  /**
   * Whether the table came by these columns without a change to its rows. Logs say nothing of the
   * rows that a new default, a new type or a new name changes.
   */
  public boolean keepRowsOf(Columns earlier) {
    return all.containsAll(earlier.all) && earlier.all.containsAll(filled);
  }
}
