package dev.tarn.engine.block;

import dev.tarn.core.table.Names;
import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Star;
import dev.tarn.duckdb.syntax.NotUnderstood;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The columns that a FROM clause offers, under the names that reach them. */
record Scope(List<Visible> columns) {
  /**
   * One column.
   *
   * @param qualifiers the prefixes that select it: none for the merged column of a USING join
   * @param bare whether its name alone, or a plain star, reaches it
   */
  record Visible(List<List<String>> qualifiers, String name, Expr expr, boolean bare) {
    private Visible qualifiedOnly() {
      return new Visible(qualifiers, name, expr, false);
    }

    private boolean answersTo(List<String> qualifier) {
      return qualifier.isEmpty()
          ? bare
          : qualifiers.contains(qualifier.stream().map(Names::fold).toList());
    }
  }

  /** The column of that name, or null if there is none. */
  @Nullable Expr find(List<String> path) {
    String name = path.get(path.size() - 1);
    List<String> qualifier = path.subList(0, path.size() - 1);
    List<Visible> found =
        columns.stream().filter(c -> Names.same(c.name, name) && c.answersTo(qualifier)).toList();
    if (found.size() > 1) {
      throw new NotUnderstood("the name " + name + " is ambiguous");
    }
    return found.isEmpty() ? null : found.get(0).expr;
  }

  boolean hasTable(String name) {
    return columns.stream().anyMatch(column -> column.answersTo(List.of(name)));
  }

  Expr require(String name) {
    Expr column = find(List.of(name));
    if (column == null) {
      throw unknown(List.of(name));
    }
    return column;
  }

  static NotUnderstood unknown(List<String> path) {
    return new NotUnderstood(String.join(".", path) + " is not a column of its own tables");
  }

  List<Visible> expand(Star star) {
    List<String> qualifier = star.table().isEmpty() ? List.of() : List.of(star.table());
    List<Visible> shown =
        columns.stream()
            .filter(c -> c.answersTo(qualifier))
            .filter(c -> star.excluded().stream().noneMatch(name -> Names.same(name, c.name)))
            .toList();
    if (shown.isEmpty()) {
      throw unknown(List.of(star.table(), "*"));
    }
    return shown;
  }

  List<String> namesSharedWith(Scope other) {
    return columns.stream()
        .filter(c -> c.bare && other.find(List.of(c.name)) != null)
        .map(Visible::name)
        .toList();
  }

  /** Both sides of a join. Each USING column appears once, with its value from {@code kept}. */
  static Scope joined(Scope left, Scope right, List<String> using, Scope kept) {
    Predicate<Visible> merged =
        c -> c.bare && using.stream().anyMatch(name -> Names.same(name, c.name));
    List<Visible> columns = new ArrayList<>();
    for (Visible column : left.columns) {
      if (merged.test(column)) {
        columns.add(new Visible(List.of(), column.name, kept.require(column.name), true));
      }
      columns.add(merged.test(column) ? column.qualifiedOnly() : column);
    }
    right.columns.forEach(
        column -> columns.add(merged.test(column) ? column.qualifiedOnly() : column));
    return new Scope(columns);
  }
}
