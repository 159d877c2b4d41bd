package dev.tarn.lake;

import static dev.tarn.lake.TestWarehouse.assertSameRows;
import static dev.tarn.lake.TestWarehouse.define;
import static dev.tarn.lake.TestWarehouse.read;
import static dev.tarn.lake.TestWarehouse.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.ChangeBatchBuilder;
import dev.tarn.core.change.Operation;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.scan.Changes;
import dev.tarn.core.scan.Filter;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.Maintenance;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.store.TableWriter.OnRejection;
import dev.tarn.core.table.Alteration;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Partitioning;
import dev.tarn.core.table.Partitioning.Bound;
import dev.tarn.core.table.Partitioning.HashLevel;
import dev.tarn.core.table.Partitioning.PartitionField;
import dev.tarn.core.table.Partitioning.RangeLevel;
import dev.tarn.core.table.Partitioning.RangePartition;
import dev.tarn.core.table.Partitioning.Transform;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.DataType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Random changes, upkeep and restarts on every layout, against a map. */
class ModelTest {
  private static final int STEPS = Integer.getInteger("tarn.steps", 30);
  private static final long SEED = Long.getLong("tarn.seed", 1);
  private static final List<Operation> OPERATIONS = List.of(Operation.values());
  private static final String VALUES = "; tag STRING; n INT not null; at TIMESTAMP";
  private static final String ONE_KEY = "id BIGINT key" + VALUES;
  private static final String TWO_KEYS = "site STRING key; id BIGINT key" + VALUES;

  @TempDir Path folder;

  private final NavigableMap<Long, Committed> history = new TreeMap<>();
  private TestWarehouse warehouse;
  private Random random;
  private Model model;
  private TableSchema schema;

  private record Committed(List<List<Object>> rows, Map<String, String> state) {}

  static Stream<Arguments> layouts() {
    Partitioning byValues =
        new Partitioning(
            List.of(),
            null,
            List.of(
                new PartitionField(Transform.TRUNCATE, "tag", 1),
                new PartitionField(Transform.DAY, "at", 0)));
    Bound middle = new Bound(List.of(20L), true);
    Partitioning kudu =
        new Partitioning(
            List.of(new HashLevel(List.of("id"), 2), new HashLevel(List.of("site"), 2)),
            new RangeLevel(
                List.of("id"),
                List.of(
                    new RangePartition(null, middle),
                    new RangePartition(new Bound(List.of(20L), false), null))),
            List.of());
    Partitioning clustered =
        new Partitioning(
            List.of(),
            new RangeLevel(List.of("site", "id"), List.of(RangePartition.UNBOUNDED)),
            List.of());
    String granularity = "write.delete.granularity";
    return Stream.of(
        Arguments.of("buckets", define(ONE_KEY, Partitioning.NONE)),
        Arguments.of(
            "text key, by file",
            define("id STRING key" + VALUES, Partitioning.NONE, granularity, "file")),
        Arguments.of(
            "two keys, by partition", define(TWO_KEYS, Partitioning.NONE, "format-version", "2")),
        Arguments.of("moving rows", define(ONE_KEY, byValues, "bucket.num", "1")),
        Arguments.of(
            "hash and range, mixed granularity",
            define(
                TWO_KEYS,
                kudu,
                granularity,
                "partition",
                "maintenance.delete.granularity",
                "file")),
        Arguments.of(
            "null keys, clustered",
            define("site STRING nullable key; id BIGINT key" + VALUES, clustered)));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("layouts")
  void tableFollowsTheModel(String layout, TableDefinition definition) {
    random = new Random(SEED + layout.hashCode());
    // Limits this low send commits down every path.
    try (TestWarehouse opened = new TestWarehouse(folder.resolve("a [b] c"), 24, 3000)) {
      warehouse = opened;
      schema = warehouse.create(definition).definition().schema();
      model = new Model(schema);
      history.put(0L, new Committed(List.of(), Map.of()));
      for (int step = 0; step < STEPS; step++) {
        transact();
        if (random.nextInt(3) == 0) {
          disturb();
        }
        check();
      }
      warehouse.assertBothRead(model.rows.values());
    }
  }

  private void transact() {
    Map<List<Object>, List<Object>> before = Map.copyOf(model.rows);
    try (TableWriter writer = warehouse.table().writer()) {
      for (int batch = random.nextInt(3); batch >= 0; batch--) {
        if (random.nextInt(60) == 0) {
          writer.truncate();
          model.rows.clear();
        }
        write(writer, random.nextInt(5) == 0 ? 70 : 1 + random.nextInt(8));
        if (random.nextInt(3) == 0) {
          warehouse.runBackground();
        }
      }
      List<Object> key = key();
      if (key.stream().allMatch(Objects::nonNull)) {
        assertThat(writer.find(key)).isEqualTo(Optional.ofNullable(model.rows.get(key)));
      }
      if (random.nextInt(7) == 0) {
        model.rows.clear();
        model.rows.putAll(before);
        return;
      }
      Map<String, String> change =
          Map.of("source " + random.nextInt(3), List.of("", "a", "b").get(random.nextInt(3)));
      Map<String, String> state = new HashMap<>(history.lastEntry().getValue().state());
      state.putAll(change);
      state.values().removeIf(String::isEmpty);
      long version = writer.commit(new Commit("test", change));
      assertThat(version).isBetween(history.lastKey(), history.lastKey() + 1);
      history.putIfAbsent(version, new Committed(List.copyOf(model.rows.values()), state));
    }
  }

  private void write(TableWriter writer, int changes) {
    OnRejection onRejection = random.nextInt(8) == 0 ? OnRejection.STOP : OnRejection.SKIP;
    ChangeBatchBuilder builder = new ChangeBatchBuilder(schema);
    List<String> expected = new ArrayList<>();
    for (int row = 0; row < changes; row++) {
      Operation operation =
          random.nextInt(3) == 0
              ? Operation.UPSERT
              : OPERATIONS.get(random.nextInt(OPERATIONS.size()));
      int first = row;
      List<Object> from = null;
      if (operation == Operation.MOVE_FROM) {
        from = key();
        builder.add(operation, from.toArray());
        operation = random.nextBoolean() ? Operation.UPDATE : Operation.UPSERT;
        row++;
      }
      List<Object> values = new ArrayList<>(key());
      values.add(
          field(
              random.nextInt(4) == 0
                  ? null
                  : "ab".charAt(random.nextInt(2)) + "-" + random.nextInt(9)));
      values.add(field(random.nextInt(1000)));
      values.add(field(random.nextLong(-86_400_000_000L, 86_400_000_000L)));
      builder.add(operation, values.toArray());
      if (onRejection == OnRejection.SKIP || expected.isEmpty()) {
        ErrorCode code = model.apply(operation, from, values);
        if (code != null) {
          expected.add(first + " " + code);
        }
      }
    }
    try (ChangeBatch batch = builder.build()) {
      assertThat(writer.write(batch, onRejection))
          .map(r -> r.row() + " " + r.code())
          .isEqualTo(expected);
    }
  }

  private Object field(Object value) {
    return random.nextInt(8) == 0 ? ChangeBatchBuilder.ABSENT : value;
  }

  private List<Object> key() {
    long id = random.nextInt(50);
    if (schema.primaryKey().size() == 1) {
      return row(schema.columns().get(0).type().equals(DataType.STRING) ? "key " + id : id);
    }
    int site = random.nextInt(3);
    return row(site == 0 && schema.columns().get(0).nullable() ? null : "s" + site, id);
  }

  private void disturb() {
    switch (random.nextInt(7)) {
      case 0 -> warehouse.reopen();
      case 1 -> warehouse.assertBothRead(model.rows.values());
      case 2 -> warehouse.maintain(new Maintenance.Optimize());
      case 3 -> warehouse.maintain(new Maintenance.OptimizeDeletes(null));
      case 4 -> {
        long pinned = someVersion();
        warehouse.table().pin("view", Set.of(pinned));
        warehouse.maintain(new Maintenance.Vacuum());
        history.headMap(pinned).clear();
      }
      case 5 -> {
        if (warehouse.table().definition().partitioning().hashLevels().isEmpty()) {
          warehouse.alter(
              new Alteration.SetProperties(Map.of("bucket.num", "" + (1 + random.nextInt(3)))));
        }
      }
      default -> warehouse.checkpoint();
    }
  }

  private long someVersion() {
    return Math.max(history.firstKey(), history.lastKey() - random.nextInt(12));
  }

  private void check() {
    List<Column> columns = schema.columns();
    Committed now = history.lastEntry().getValue();
    long earlier = someVersion();
    Committed then = history.get(earlier);
    try (TableVersion version = warehouse.table().current();
        TableVersion old = warehouse.table().at(earlier).orElseThrow()) {
      assertThat(version.number()).isEqualTo(history.lastKey());
      assertThat(version.state()).isEqualTo(now.state());
      assertSameRows(TestWarehouse.rows(version), model.rows.values());
      assertThat(old.state()).isEqualTo(then.state());
      assertSameRows(TestWarehouse.rows(old), then.rows());

      Changes changes = version.changesSince(earlier).orElseThrow();
      assertSameRows(
          Stream.concat(then.rows().stream(), read(changes.added(), columns).stream()).toList(),
          Stream.concat(now.rows().stream(), read(changes.removed(), columns).stream()).toList());
      checkPruning(version);
    }
  }

  private void checkPruning(TableVersion version) {
    List<Object> key = key();
    List<Filter> terms = new ArrayList<>();
    for (int i = 0; i < key.size(); i++) {
      Column column = schema.columns().get(i);
      terms.add(
          key.get(i) == null
              ? new Filter.IsNull(column)
              : new Filter.Compare(column, Filter.Comparison.EQUAL, key.get(i)));
    }
    assertSameRows(
        read(version.scan(new Filter.And(terms)), schema.columns()).stream()
            .filter(row -> row.subList(0, key.size()).equals(key))
            .toList(),
        Stream.ofNullable(model.rows.get(key)).toList());
  }
}
