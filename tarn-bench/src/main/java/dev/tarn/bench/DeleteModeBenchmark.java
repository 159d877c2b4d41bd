package dev.tarn.bench;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.scan.Filter;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.store.StoredFile;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.DeleteMode;
import dev.tarn.core.table.TableOptions;
import dev.tarn.duckdb.DuckConnection;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.duckdb.ScanBinder;
import dev.tarn.lake.LakeStore;
import dev.tarn.lake.io.Disk;
import dev.tarn.lake.io.StorageAddress;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.io.WarehouseFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/** What each way of recording deletes costs writers and readers, with maintenance off. */
final class DeleteModeBenchmark {
  private static final int WARM_UP_ROWS = 500_000;

  private DeleteModeBenchmark() {}

  private record Result(
      double rate, List<StoredFile> deletes, double cold, double warm, double iceberg) {}

  static void run(int rows, int rounds) {
    Map<DeleteMode, List<Result>> results = new TreeMap<>();
    for (int round = -1; round < rounds; round++) {
      OrderStream stream = new OrderStream(round < 0 ? Math.min(rows, WARM_UP_ROWS) : rows, false);
      for (DeleteMode mode : DeleteMode.values()) {
        Result result = Measure.inFolder(folder -> measure(folder, stream, mode));
        if (round >= 0) {
          results.computeIfAbsent(mode, unused -> new ArrayList<>()).add(result);
        }
      }
    }
    Measure.header(
        "Mode",
        "Changes/s",
        "Delete files",
        "Their kB",
        "First scan, ms",
        "Later scans, ms",
        "Iceberg's reader, ms");
    results.forEach(
        (mode, measured) -> {
          Function<Function<Result, Double>, Double> median =
              figure -> Measure.median(measured.stream().map(figure).toList());
          List<StoredFile> deletes = measured.get(0).deletes();
          Measure.row(
              mode.name().toLowerCase(Locale.ROOT),
              median.apply(Result::rate),
              deletes.stream().map(StoredFile::path).distinct().count(),
              deletes.stream().mapToLong(StoredFile::sizeBytes).sum() / 1000,
              Math.round(median.apply(Result::cold) * 1000),
              Math.round(median.apply(Result::warm) * 1000),
              Math.round(median.apply(Result::iceberg) * 1000));
        });
  }

  private static Result measure(Path folder, OrderStream stream, DeleteMode mode) {
    Map<String, String> properties = new HashMap<>(Map.of("maintenance.enabled", "false"));
    if (mode != DeleteMode.VECTOR) {
      properties.put(TableOptions.WRITE_GRANULARITY, mode.name());
    }
    double rate;
    try (Subject subject = new TarnSubject(folder, TarnSubject.KeyShape.BIGINT, properties)) {
      rate = stream.applyTo(subject);
    }
    try (DuckDb duck = DuckDb.open(folder.resolve("tmp"));
        DuckConnection connection = duck.connect();
        LakeStore store = LakeStore.open(folder, duck)) {
      Table table = store.table(TarnSubject.NAME).orElseThrow();
      double cold = Measure.seconds(() -> sum(table, connection));
      double warm =
          Measure.median(
              Stream.generate(() -> Measure.seconds(() -> sum(table, connection)))
                  .limit(3)
                  .toList());
      BigDecimal expected = sum(table, connection);
      double iceberg = Measure.seconds(() -> sumThroughIceberg(folder, table.id(), expected));
      try (TableVersion version = table.current()) {
        List<StoredFile> deletes =
            version.files().stream()
                .filter(file -> file.content() != StoredFile.Content.DATA)
                .toList();
        return new Result(rate, deletes, cold, warm, iceberg);
      }
    }
  }

  private static BigDecimal sum(Table table, DuckConnection connection) {
    try (TableVersion version = table.current();
        ScanBinder binder = connection.scans()) {
      String rows =
          binder.select(
              version.scan(Filter.ALL), List.of(version.definition().schema().column("amt")));
      return (BigDecimal) requireNonNull(connection.value("SELECT sum(amt) FROM (" + rows + ")"));
    }
  }

  private static void sumThroughIceberg(Path warehouse, String tableId, BigDecimal expected) {
    TableFolder files =
        TableFolder.anywhere(
            new WarehouseFiles(StorageAddress.of(warehouse, Settings.NONE, false), warehouse));
    Path metadata =
        Collections.max(
            Disk.list(warehouse.resolve("tables").resolve(tableId).resolve("metadata")).stream()
                .filter(file -> file.toString().endsWith(".json"))
                .toList());
    BaseTable table = new BaseTable(new StaticTableOperations(metadata.toString(), files), tableId);
    BigDecimal sum = BigDecimal.ZERO;
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).select("amt").build()) {
      for (Record row : rows) {
        sum = sum.add((BigDecimal) row.getField("amt"));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (sum.compareTo(expected) != 0) {
      throw new IllegalStateException(
          "Iceberg's reader sums to " + sum + ", and Tarn to " + expected);
    }
  }
}
