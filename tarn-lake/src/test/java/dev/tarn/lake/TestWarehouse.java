package dev.tarn.lake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.ChangeBatchBuilder;
import dev.tarn.core.change.Operation;
import dev.tarn.core.scan.Filter;
import dev.tarn.core.scan.Scan;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.Maintenance;
import dev.tarn.core.store.StoredFile;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.store.TableWriter.OnRejection;
import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.core.table.Alteration;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Partitioning;
import dev.tarn.core.table.Storage;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.TypeNames;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.lake.rows.ScanReader;
import dev.tarn.lake.state.Tuning;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A real store in a folder, whose clock and background work a test controls. */
final class TestWarehouse implements AutoCloseable {
  private static final DuckDb DUCK = DuckDb.open(Path.of("target", "duckdb"));

  final Path root;
  final Queue<Runnable> background = new ArrayDeque<>();
  LakeStore store;
  Duration elapsed = Duration.ZERO;

  private final Tuning tuning;

  /** Commits of up to 100 rows go to the log. */
  TestWarehouse(Path root) {
    this(root, 100, 1 << 20);
  }

  TestWarehouse(Path root, int maxLoggedCommitRows, long spillBytes) {
    this.root = root;
    this.tuning =
        new Tuning(
            new ShiftedClock(),
            Duration.ZERO,
            maxLoggedCommitRows,
            10 * maxLoggedCommitRows,
            spillBytes,
            1 << 24,
            1 << 20,
            background::add);
    this.store = LakeStore.open(root, DUCK, tuning);
  }

  /** A definition from columns such as {@code "id INT key; note STRING not null"}. */
  static TableDefinition define(String columns, Partitioning partitioning, String... properties) {
    List<Column> parsed = new ArrayList<>();
    List<String> key = new ArrayList<>();
    for (String column : columns.split("; ", -1)) {
      String[] words = column.split(" ", 3);
      String rule = words.length > 2 ? words[2] : "";
      boolean nullable = rule.isEmpty() || rule.startsWith("nullable");
      parsed.add(
          new Column(parsed.size() + 1, words[0], TypeNames.parse(words[1]), nullable, null));
      if (rule.endsWith("key")) {
        key.add(words[0]);
      }
    }
    return new TableDefinition(
        new TableSchema(parsed, key), partitioning, Storage.ICEBERG, map(properties));
  }

  static Map<String, String> map(String... pairs) {
    Map<String, String> map = new HashMap<>();
    for (int i = 0; i < pairs.length; i += 2) {
      map.put(pairs[i], pairs[i + 1]);
    }
    return map;
  }

  static List<Object> row(Object... values) {
    return Arrays.asList(values);
  }

  Table create(String columns, String... properties) {
    return create(define(columns, Partitioning.NONE, properties));
  }

  Table create(TableDefinition definition) {
    return store.create(TableName.of("t"), definition);
  }

  Table table() {
    return store.table(TableName.of("t")).orElseThrow();
  }

  static List<Rejection> write(TableWriter writer, Operation operation, List<List<Object>> rows) {
    ChangeBatchBuilder builder = new ChangeBatchBuilder(writer.definition().schema());
    rows.forEach(row -> builder.add(operation, row.toArray()));
    try (ChangeBatch batch = builder.build()) {
      return writer.write(batch, OnRejection.SKIP);
    }
  }

  long commit(Operation operation, List<List<Object>> rows) {
    try (TableWriter writer = table().writer()) {
      assertThat(write(writer, operation, rows)).isEmpty();
      return writer.commit(Commit.of("test"));
    }
  }

  long commit(Operation operation, Object... row) {
    return commit(operation, List.of(row(row)));
  }

  /** Rows of an id from a range, and a value. */
  static List<List<Object>> numbered(int from, int to, Object value) {
    return IntStream.range(from, to).mapToObj(id -> row(id, value)).toList();
  }

  void maintain(Maintenance maintenance) {
    try (TableWriter writer = table().writer()) {
      writer.maintain(maintenance);
    }
  }

  void checkpoint() {
    maintain(new Maintenance.Checkpoint());
  }

  void alter(Alteration alteration) {
    try (TableWriter writer = table().writer()) {
      writer.alter(alteration);
    }
  }

  void runBackground() {
    while (!background.isEmpty()) {
      background.remove().run();
    }
  }

  List<List<Object>> rows() {
    try (TableVersion version = table().current()) {
      return rows(version);
    }
  }

  static List<List<Object>> rows(TableVersion version) {
    List<List<Object>> rows =
        read(version.scan(Filter.ALL), version.definition().schema().columns());
    assertThat(version.rowCount()).isEqualTo(rows.size());
    return rows;
  }

  static List<List<Object>> read(Scan scan, List<Column> columns) {
    List<List<Object>> rows = new ArrayList<>();
    new ScanReader(DUCK)
        .read(
            scan.parts(),
            columns,
            chunk -> {
              for (int row : chunk.rows().all()) {
                rows.add(chunk.rows().cells().stream().map(cells -> cells.get(row)).toList());
              }
            });
    return rows;
  }

  /** Checks rows in any order, and quickly however many there are. */
  static void assertSameRows(Collection<List<Object>> actual, Collection<List<Object>> expected) {
    Map<List<Object>, Integer> surplus = new HashMap<>();
    actual.forEach(row -> surplus.merge(row, 1, Integer::sum));
    expected.forEach(row -> surplus.merge(row, -1, Integer::sum));
    surplus.values().removeIf(count -> count == 0);
    assertThat(surplus).as("rows too many (1) or missing (-1)").isEmpty();
  }

  /** Checks what Tarn reads, and after a checkpoint what Iceberg's own reader does. */
  void assertBothRead(Collection<List<Object>> expected) {
    assertSameRows(rows(), expected);
    checkpoint();
    assertSameRows(rows(), expected);
    try (OtherEngine iceberg = new OtherEngine(this)) {
      assertSameRows(iceberg.rows(), expected);
    }
  }

  List<StoredFile> files(StoredFile.Content content) {
    try (TableVersion version = table().current()) {
      return version.files().stream().filter(file -> file.content() == content).toList();
    }
  }

  Path folder(String child) {
    return root.resolve("tables").resolve(table().id()).resolve(child);
  }

  /** The warehouse's files as they are now, as a killed process would leave them. */
  Path copyTo(Path target) throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.toList()) {
        if (!file.toString().endsWith("-shm")) {
          Files.copy(file, target.resolve(root.relativize(file)));
        }
      }
    }
    return target;
  }

  void reopen() {
    close();
    store = LakeStore.open(root, DUCK, tuning);
  }

  @Override
  public void close() {
    store.close();
    background.clear();
  }

  private final class ShiftedClock extends Clock {
    @Override
    public Instant instant() {
      return Instant.now().plus(elapsed);
    }

    @Override
    public ZoneId getZone() {
      return ZoneOffset.UTC;
    }

    @Override
    public Clock withZone(ZoneId zone) {
      return Clock.offset(Clock.system(zone), elapsed);
    }
  }
}
