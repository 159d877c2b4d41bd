package dev.tarn.spark;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.engine.Engine;
import dev.tarn.engine.Result;
import dev.tarn.engine.Session;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

/** A warehouse in the test's own process, without Spark. */
final class TarnSql implements AutoCloseable {
  private final Engine engine;
  private final Session session;

  TarnSql(Path warehouse) {
    this.engine = dev.tarn.embedded.Warehouses.open(warehouse);
    this.session = engine.session(unused -> {});
  }

  /** The last statement's rows, as {@link SparkSqlProcess} gives them. */
  @CanIgnoreReturnValue
  List<String> run(String... statements) {
    List<String> rows = new ArrayList<>();
    for (String sql : statements) {
      rows.clear();
      try (Result result = session.execute(sql)) {
        while (result.next()) {
          rows.add(
              IntStream.range(0, result.columns().size())
                  .mapToObj(i -> text(result.value(i)))
                  .collect(joining("|")));
        }
      }
    }
    return rows.stream().sorted().toList();
  }

  private static String text(Object value) {
    if (value instanceof List<?> items) {
      return items.stream().map(TarnSql::text).toList().toString();
    }
    if (value instanceof OffsetDateTime time) {
      return time.toInstant().toString();
    }
    return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : String.valueOf(value);
  }

  @Override
  public void close() {
    try (engine) {
      session.close();
    }
  }
}
