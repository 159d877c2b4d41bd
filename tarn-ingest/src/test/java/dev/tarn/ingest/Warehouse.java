package dev.tarn.ingest;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.scan.Filter;
import dev.tarn.core.store.ErrorLog.ErrorRecord;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.TypeNames;
import dev.tarn.duckdb.DuckConnection;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.duckdb.Rows;
import dev.tarn.duckdb.ScanBinder;
import dev.tarn.ingest.destination.Routing;
import dev.tarn.ingest.option.Option;
import dev.tarn.ingest.option.OptionValues;
import dev.tarn.lake.LakeStore;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A real store in a folder, with short ways to fill it and to see what it holds. */
public final class Warehouse implements AutoCloseable {
  private final Path folder;
  private final Store store;
  private final DuckDb duck;
  private final List<String> notices = Collections.synchronizedList(new ArrayList<>());
  private int files;

  public Warehouse(Path folder) {
    this.folder = folder;
    this.store = LakeStore.open(folder.resolve("warehouse"));
    this.duck = DuckDb.open(folder.resolve("duckdb"));
  }

  /** Reads options as typed, such as {@code --table t --create}. A value cannot hold " --". */
  public static OptionValues options(String typed) {
    OptionValues values = new OptionValues();
    for (String word : (" " + typed).split(" --", -1)) {
      if (!word.isBlank()) {
        String[] parts = word.strip().split(" ", 2);
        Option option = Option.valueOf(parts[0].toUpperCase(Locale.ROOT).replace('-', '_'));
        Stream<String> given = Stream.of(parts.length == 1 ? "true" : parts[1]);
        values.set(
            option, Stream.concat(values.all(option).stream(), given).toArray(String[]::new));
      }
    }
    return values;
  }

  public Store store() {
    return store;
  }

  public List<String> notices() {
    return List.copyOf(notices);
  }

  /** Creates a table from columns like {@code id INT KEY; name STRING; qty INT NOT NULL}. */
  public void create(String name, String columns) {
    List<Column> parsed = new ArrayList<>();
    List<String> key = new ArrayList<>();
    for (String column : columns.split("; ", -1)) {
      String[] parts = column.split(" ", 3);
      parsed.add(
          new Column(
              parsed.size() + 1, parts[0], TypeNames.parse(parts[1]), parts.length == 2, null));
      if (column.endsWith(" KEY")) {
        key.add(parts[0]);
      }
    }
    TableName table = Routing.literal(name);
    if (!store.schemas().contains(table.schema())) {
      store.createSchema(table.schema());
    }
    store.create(
        table, TableDefinition.of(new TableSchema(parsed, key), Map.of("bucket.num", "1")));
  }

  public Path write(String name, byte[] content) {
    try {
      Files.createDirectories(folder.resolve(name).getParent());
      return Files.write(folder.resolve(name), content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Path write(String name, String content) {
    return write(name, content.getBytes(StandardCharsets.UTF_8));
  }

  public Ingestion ingestion(String options) {
    return new Ingestion(store, options(options), notices::add);
  }

  public Summary ingest(String options, Path... sources) {
    return ingestion(options)
        .applyFiles(Stream.of(sources).map(Path::toString).toList(), InputStream.nullInputStream());
  }

  /** Ingests a new JSON file, in which apostrophes stand for double quotes. */
  public Summary json(String options, String lines) {
    return ingest(options, write("input-" + ++files + ".jsonl", lines.replace('\'', '"')));
  }

  public Summary csv(String options, String lines) {
    return ingest(options, write("input-" + ++files + ".csv", lines));
  }

  /** Each row's cells as DuckDB spells them, with bars between. */
  public List<String> rows(String table) {
    return query(table, "SELECT * FROM t");
  }

  /** Runs a query in which {@code t} is the table. */
  public List<String> query(String table, String sql) {
    try (TableVersion version = table(table).current();
        DuckConnection connection = duck.connect();
        ScanBinder scans = connection.scans()) {
      String scan = scans.select(version.scan(Filter.ALL), version.definition().schema().columns());
      connection.execute("SET TimeZone = 'UTC'");
      try (Rows rows =
          connection.query(
              "WITH t AS (" + scan + ") SELECT COLUMNS(*)::VARCHAR FROM (" + sql + ")")) {
        List<String> lines = new ArrayList<>();
        while (rows.next()) {
          lines.add(
              IntStream.range(0, rows.columns().size())
                  .mapToObj(i -> Objects.toString(rows.value(i), "NULL"))
                  .collect(joining("|")));
        }
        return lines.stream().sorted().toList();
      }
    }
  }

  public void executeInDuckDb(String sql) {
    try (DuckConnection connection = duck.connect()) {
      connection.execute(sql);
    }
  }

  public String columns(String table) {
    TableSchema schema = table(table).definition().schema();
    return schema.columns().stream()
        .map(
            c -> c.name() + " " + c.type() + (schema.primaryKey().contains(c.name()) ? " KEY" : ""))
        .collect(joining("; "));
  }

  public Table table(String name) {
    return store.table(Routing.literal(name)).orElseThrow();
  }

  public List<ErrorRecord> errors() {
    return store.errors().records().stream()
        .sorted(Comparator.comparingLong(ErrorRecord::line))
        .toList();
  }

  /** Each error record's line and code. */
  public List<String> errorCodes() {
    return errors().stream().map(error -> error.line() + " " + error.code()).toList();
  }

  @Override
  public void close() {
    duck.close();
    store.close();
  }
}
