package dev.tarn.engine.view;

import dev.tarn.core.scan.Scan;
import dev.tarn.core.share.SharedWriter;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Names;
import dev.tarn.engine.materialized.Divisible;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;

/** Gives the scans of a refresh names, by which queries for tasks refer to them. */
final class TaskScans {
  // A few seconds' work for a core.
  private static final long ROWS_PER_TASK = 16_000_000;

  private final SharedWriter writer;
  private final String timeZone;
  // No text of a user's can hold such a name by chance.
  private final String prefix = "tarn_scan_" + UUID.randomUUID().toString().replace("-", "") + "_";
  private final Map<String, Named> bySelect = new LinkedHashMap<>();

  private record Named(String name, List<Column> columns, Scan scan) {}

  TaskScans(SharedWriter writer, String timeZone) {
    this.writer = writer;
    this.timeZone = timeZone;
  }

  /** Each call gives a new name, so that one side of a self-join can be divided alone. */
  String select(Scan scan, List<Column> columns) {
    String name = Names.quote(prefix + bySelect.size());
    bySelect.put("FROM " + name, new Named(name, columns, scan));
    return "FROM " + name;
  }

  /** Divides the largest input that allows it. Every part reads the other inputs whole. */
  List<TaskQuery> divide(Divisible query) {
    Named largest =
        query.inputs().stream()
            .map(bySelect::get)
            .filter(Objects::nonNull)
            .max(Comparator.comparingLong(named -> named.scan().rowCount()))
            .orElse(null);
    List<TaskQuery.NamedScan> whole =
        bySelect.values().stream()
            .filter(named -> query.sql().contains(named.name()))
            .filter(named -> largest == null || !named.name().equals(largest.name()))
            .map(
                named ->
                    new TaskQuery.NamedScan(
                        named.name(), named.columns(), writer.portable(named.scan())))
            .toList();
    if (largest == null) {
      return List.of(new TaskQuery(query.sql(), timeZone, whole));
    }
    long parts = Math.max(writer.cluster().slots(), largest.scan().rowCount() / ROWS_PER_TASK);
    return writer.portable(largest.scan()).split(Math.toIntExact(parts)).stream()
        .map(part -> new TaskQuery.NamedScan(largest.name(), largest.columns(), part))
        .map(part -> Stream.concat(whole.stream(), Stream.of(part)).toList())
        .map(scans -> new TaskQuery(query.sql(), timeZone, scans))
        .toList();
  }
}
