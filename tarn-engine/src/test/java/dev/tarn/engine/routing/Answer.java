package dev.tarn.engine.routing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.Rows;
import dev.tarn.engine.Result;
import dev.tarn.engine.TestWarehouse;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** A query's whole result, to compare with another. */
public record Answer(List<ResultColumn> columns, List<List<Object>> rows, List<String> views) {
  private static final double ROUNDING = 1e-9;

  public static Answer of(TestWarehouse warehouse, String sql) {
    try (Result result = warehouse.session().execute(sql)) {
      return of(result, result.views());
    }
  }

  public static Answer of(Rows result, List<String> views) {
    List<List<Object>> rows = new ArrayList<>();
    while (result.next()) {
      rows.add(IntStream.range(0, result.columns().size()).mapToObj(result::value).toList());
    }
    return new Answer(result.columns(), rows, views);
  }

  public static Answer unrouted(TestWarehouse warehouse, String sql) {
    warehouse.run("SET view_routing = off");
    try {
      return of(warehouse, sql);
    } finally {
      warehouse.run("SET view_routing = on");
    }
  }

  public boolean isRouted() {
    return !views.isEmpty();
  }

  /** Names, types and rows in any order. Only floating-point values may differ, by rounding. */
  public void assertSameAs(Answer expected, String context) {
    assertThat(columns).as(context).isEqualTo(expected.columns);
    List<List<Object>> unmatched = new ArrayList<>(expected.rows);
    List<List<Object>> unexpected = new ArrayList<>();
    for (List<Object> row : rows) {
      if (!unmatched.remove(row)) {
        unexpected.add(row);
      }
    }
    unexpected.removeIf(
        row ->
            unmatched.stream()
                .filter(other -> close(row, other))
                .findFirst()
                .map(unmatched::remove)
                .isPresent());
    assertThat(unexpected)
        .as("%s%nrows that should be there instead: %s", context, unmatched)
        .isEmpty();
    assertThat(unmatched).as("%s%nmissing rows", context).isEmpty();
  }

  public void assertSameOrderAs(Answer expected, String context) {
    assertSameAs(expected, context);
    for (int i = 0; i < rows.size(); i++) {
      assertThat(close(rows.get(i), expected.rows.get(i)))
          .as("%s%norder at row %d", context, i)
          .isTrue();
    }
  }

  private static boolean close(List<Object> left, List<Object> right) {
    return IntStream.range(0, left.size())
        .allMatch(
            i ->
                Objects.deepEquals(left.get(i), right.get(i))
                    || (left.get(i) instanceof Double a
                        && right.get(i) instanceof Double b
                        && Math.abs(a - b) <= ROUNDING * Math.max(1, Math.abs(b))));
  }
}
