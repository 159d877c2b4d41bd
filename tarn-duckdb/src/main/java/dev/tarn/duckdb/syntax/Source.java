package dev.tarn.duckdb.syntax;

import java.util.List;
import java.util.function.Supplier;

/** Something that a query reads, other than a CTE or a subquery. */
public sealed interface Source {
  /** A table or view as it is now. */
  record Current(List<String> path) implements Source {}

  /**
   * {@code table AT (unit => moment)}.
   *
   * @param moment the SQL of an expression
   */
  record Past(List<String> path, String unit, String moment) implements Source {}

  /** A table function. Its arguments are printed only when they are asked for. */
  record Function(String name, Supplier<List<String>> arguments) implements Source {}
}
