package dev.tarn.kudu;

import static dev.tarn.core.change.ChangeBatchBuilder.ABSENT;
import static dev.tarn.core.change.Operation.DELETE;
import static dev.tarn.core.change.Operation.INSERT;
import static dev.tarn.core.change.Operation.MOVE_FROM;
import static dev.tarn.core.change.Operation.UPDATE;
import static dev.tarn.core.change.Operation.UPSERT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.ChangeBatchBuilder;
import dev.tarn.core.change.Operation;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.scan.Changes;
import dev.tarn.core.scan.Filter;
import dev.tarn.core.scan.Filter.Comparison;
import dev.tarn.core.scan.Scan;
import dev.tarn.core.store.ClientSettings;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.Maintenance;
import dev.tarn.core.store.PlainView;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.store.TableWriter.OnRejection;
import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.core.table.Alteration;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Derivation;
import dev.tarn.core.table.KuduProperties;
import dev.tarn.core.table.Partitioning;
import dev.tarn.core.table.Partitioning.Bound;
import dev.tarn.core.table.Partitioning.HashLevel;
import dev.tarn.core.table.Partitioning.PartitionField;
import dev.tarn.core.table.Partitioning.RangeLevel;
import dev.tarn.core.table.Partitioning.RangePartition;
import dev.tarn.core.table.Partitioning.Transform;
import dev.tarn.core.table.Storage;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import dev.tarn.core.type.Vectors;
import dev.tarn.duckdb.ColumnBatches;
import dev.tarn.duckdb.DuckConnection;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.duckdb.ScanBinder;
import dev.tarn.lake.LakeStore;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.arrow.vector.FieldVector;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every store does. Each declares what it lacks, and must then refuse that clearly. */
abstract class StoreContract {
  private static final TableName NAME = TableName.of("t");
  private static final TableSchema SCHEMA =
      new TableSchema(
          List.of(
              Column.required(1, "k", DataType.INT),
              Column.optional(2, "note", DataType.STRING),
              new Column(3, "qty", DataType.BIGINT, true, 7L),
              Column.required(4, "must", DataType.INT)),
          List.of("k"));

  private static final ClientSettings SMALL_FLUSHES =
      new ClientSettings(List.of(), false, 3, 0, Duration.ofSeconds(10), Duration.ofSeconds(30));

  enum Feature {
    LOG_TABLES,
    KEYS_ANYWHERE,
    PARTITIONED_BY,
    WIDENING,
    REBUCKETING,
    LARGE_CELLS,
    DELETE_FILES,
    ISOLATION,
    HISTORY_OF_DROPPED_RANGES,
    ATTACHING
  }

  @TempDir Path folder;
  private DuckDb duck;
  private Store store;

  abstract Store wrap(Store embedded);

  abstract Storage storage();

  abstract Set<Feature> lacks();

  Map<String, String> properties() {
    return Map.of();
  }

  @BeforeEach
  void open() {
    duck = DuckDb.open(folder.resolve("tmp"));
    store = wrap(LakeStore.open(folder, duck));
  }

  @AfterEach
  void close() {
    if (store != null) {
      store.close();
      duck.close();
    }
  }

  @Test
  void tablesAndViewsShareOneSetOfNames() {
    long before = store.catalogVersion();
    String id = create(SCHEMA).id();
    assertThat(store.catalogVersion()).isNotEqualTo(before);
    fails(ErrorCode.ALREADY_EXISTS, "t ", () -> create(SCHEMA));
    fails(
        ErrorCode.ALREADY_EXISTS,
        "t ",
        () -> store.create(NAME, TableDefinition.of(SCHEMA, Map.of())));
    fails(
        ErrorCode.ALREADY_EXISTS,
        "t ",
        () -> store.putPlainView(new PlainView(NAME, "SELECT 1", "public", List.of())));

    TableName inner = new TableName("shop", "t");
    TableDefinition definition = definition(SCHEMA, Partitioning.NONE, Map.of());
    fails(ErrorCode.SCHEMA_NOT_FOUND, "shop", () -> store.create(inner, definition));
    store.createSchema("shop");
    store.create(inner, definition);
    fails(ErrorCode.OBJECT_IN_USE, "shop", () -> store.dropSchema("shop"));
    assertThat(store.tables()).extracting(Table::name).containsExactly(NAME, inner);

    before = store.catalogVersion();
    store.drop(NAME);
    assertThat(store.catalogVersion()).isNotEqualTo(before);
    assertThat(store.table(NAME)).isEmpty();
    assertThat(create(SCHEMA).id()).isNotEqualTo(id);
  }

  @Test
  void aTableFromAQueryComesIntoBeingWithItsCommit() {
    TableDefinition definition = definition(SCHEMA, Partitioning.NONE, Map.of());
    try (TableWriter writer = store.createOnCommit(NAME, definition)) {
      write(writer, OnRejection.STOP, change(INSERT, 1, "lost", 1L, 1));
      assertThat(store.tables()).isEmpty();
    }
    try (TableWriter writer = store.createOnCommit(NAME, definition)) {
      write(writer, OnRejection.STOP, change(INSERT, 2, "kept", 1L, 1));
      writer.commit(Commit.of("create"));
    }
    assertThat(rows()).containsExactly(row(2, "kept", 1L, 1));
  }

  @Test
  void rowsAndStateOutliveTheProcess() {
    try (TableWriter writer = create(SCHEMA).writer()) {
      write(writer, OnRejection.STOP, change(INSERT, 1, "a", ABSENT, 1));
      writer.commit(new Commit("ingest", Map.of("source", "1", "other", "x")));
      writer.commit(new Commit("ingest", Map.of("source", "2", "other", "")));
    }
    close();
    open();
    assertThat(rows()).containsExactly(row(1, "a", 7L, 1));
    try (TableVersion version = table().current()) {
      assertThat(version.state()).isEqualTo(Map.of("source", "2"));
      assertThat(version.rowCount()).isEqualTo(1);
    }
    assertThat(table().history())
        .last()
        .extracting(Table.VersionInfo::operation)
        .isEqualTo("ingest");
  }

  /** Few keys, so that each batch holds many changes to one key, and many that clash. */
  @Test
  void randomChangesFollowTheModel() {
    Random random = new Random(6);
    Table table = create(SCHEMA);
    ContractModel committed = new ContractModel();
    Map<Long, List<List<Object>>> versions = new LinkedHashMap<>();
    for (int round = 0; round < 24; round++) {
      ContractModel model = committed.copy();
      try (TableWriter writer =
          (round % 2 == 0 ? ClientSettings.DEFAULT : SMALL_FLUSHES).writerOf(table)) {
        for (int batch = 0; batch < 2; batch++) {
          if (random.nextInt(12) == 0) {
            writer.truncate();
            model = new ContractModel();
          }
          OnRejection policy = random.nextInt(3) == 0 ? OnRejection.STOP : OnRejection.SKIP;
          Object[][] changes = ContractModel.randomChanges(random);
          assertThat(write(writer, policy, changes))
              .as("round %d: %s", round, Arrays.deepToString(changes))
              .extracting(Rejection::row)
              .isEqualTo(model.apply(changes, policy));
          int key = random.nextInt(ContractModel.KEYS);
          assertThat(writer.find(List.of(key))).isEqualTo(model.find(key));
        }
        if (random.nextInt(4) > 0) {
          versions.put(writer.commit(Commit.of("random")), model.rows());
          committed = model;
        }
      }
      assertThat(rows())
          .as("round %d", round)
          .containsExactlyInAnyOrderElementsOf(committed.rows());
    }
    try (TableVersion now = table.current()) {
      versions.forEach((number, then) -> checkHistory(now, number, then));
    }
  }

  @Test
  void eachRejectionHasItsCode() {
    try (TableWriter writer = create(SCHEMA, ranges(0, 10)).writer()) {
      assertThat(
              write(
                  writer,
                  OnRejection.SKIP,
                  change(INSERT, 1, "a", 1L, 1),
                  change(INSERT, 1, "b", 1L, 1),
                  change(UPDATE, 2, "c"),
                  change(DELETE, 2),
                  change(UPSERT, 2, "lacks must"),
                  change(UPSERT, 1, "d", 1L, null),
                  change(UPSERT, null, "e", 1L, 1),
                  change(INSERT, 10, "f", 1L, 1),
                  change(MOVE_FROM, 1),
                  change(UPDATE, 11),
                  change(DELETE, 12),
                  change(Operation.DELETE_IF_PRESENT, 12)))
          .extracting(rejection -> rejection.row() + " " + rejection.code())
          .containsExactly(
              "1 DUPLICATE_KEY",
              "2 KEY_NOT_FOUND",
              "3 KEY_NOT_FOUND",
              "4 NULL_NOT_ALLOWED",
              "5 NULL_NOT_ALLOWED",
              "6 NULL_NOT_ALLOWED",
              "7 NO_RANGE_PARTITION",
              "8 NO_RANGE_PARTITION",
              "10 KEY_NOT_FOUND");
      writer.commit(Commit.of("some"));
    }
    assertThat(rows()).containsExactly(row(1, "a", 1L, 1));
  }

  /** A view's groups. Each type is a key in turn, beside NULL and what Kudu keeps in its place. */
  @Test
  void everyTypeCanBeAKeyOfAViewAndNoFilterLosesARow() {
    Map<DataType, List<Object>> samples = ContractModel.samples();
    List<Column> columns = new ArrayList<>();
    List<Object[]> changes = new ArrayList<>();
    samples.forEach(
        (type, values) -> {
          for (Object value : values) {
            Object[] cells = new Object[samples.size()];
            cells[columns.size()] = value;
            changes.add(change(INSERT, cells));
          }
          columns.add(Column.optional(columns.size() + 1, "c" + columns.size(), type));
        });
    changes.add(change(INSERT, new Object[samples.size()]));
    TableSchema schema = new TableSchema(columns, columns.stream().map(Column::name).toList());
    store.create(NAME, definition(schema, Partitioning.NONE, Map.of(Derivation.DERIVED, "true")));
    long full = commit(changes.toArray(Object[][]::new));
    List<List<Object>> all =
        changes.stream().map(change -> Arrays.asList(change).subList(1, change.length)).toList();
    assertThat(rows()).containsExactlyInAnyOrderElementsOf(all);

    try (TableVersion version = table().current()) {
      for (Column column : version.definition().schema().columns()) {
        checkFilters(version, column, samples.get(column.type()), all);
      }
    }
    changes.forEach(change -> change[0] = DELETE);
    commit(changes.toArray(Object[][]::new));
    assertThat(rows()).isEmpty();
    try (TableVersion now = table().current()) {
      checkHistory(now, full, all);
    }
  }

  @Test
  void columnsAreAddedRenamedAndDropped() {
    create(SCHEMA);
    commit(change(INSERT, 1, "a", 1L, 1));
    int noteId = table().definition().schema().column("note").id();
    UUID tag = new UUID(-1, 2);
    alter(new Alteration.AddColumn("tag", DataType.UUID, false, tag));
    alter(new Alteration.RenameColumn("NOTE", "text"));
    alter(new Alteration.DropColumn("qty"));
    alter(new Alteration.AddColumn("qty", DataType.BIGINT, true, null));
    alter(new Alteration.SetProperties(Map.of("owner", "finance")));
    assertThat(rows()).containsExactly(row(1, "a", 1, tag, null));
    assertThat(table().definition().schema().column("text").id()).isEqualTo(noteId);
    assertThat(table().definition().properties()).containsEntry("owner", "finance");
  }

  @Test
  void aDroppedRangeTakesItsRowsAndNoChangeIsMissed() {
    Partitioning first = ranges(0, 10);
    create(SCHEMA, first);
    alter(new Alteration.AddRange(ranges(10, 20).range().partitions().get(0), false));
    long both = commit(change(INSERT, 1, "a", 1L, 1), change(INSERT, 11, "b", 1L, 1));
    table().pin("test", Set.of(both));
    alter(new Alteration.DropRange(first.range().partitions().get(0), false));
    assertThat(rows()).containsExactly(row(11, "b", 1L, 1));
    try (TableVersion now = table().current()) {
      if (lacks().contains(Feature.HISTORY_OF_DROPPED_RANGES)) {
        assertThat(now.changesSince(both)).isEmpty();
        assertThat(table().at(both)).isEmpty();
      } else {
        checkHistory(now, both, List.of(row(1, "a", 1L, 1), row(11, "b", 1L, 1)));
      }
    }
  }

  @Test
  void uncommittedRowsAreHiddenOrElseTakenBack() {
    Table table = create(SCHEMA);
    try (TableVersion before = table.current();
        TableWriter writer = table.writer()) {
      write(writer, OnRejection.STOP, change(INSERT, 1, "a", 1L, 1));
      assertThat(rows()).hasSize(lacks().contains(Feature.ISOLATION) ? 1 : 0);
      assertThat(read(before, before.scan(Filter.ALL))).isEmpty();
    }
    assertThat(rows()).isEmpty();
  }

  @Test
  void whatTheStoreLacksIsRefused() {
    Column day = Column.required(5, "day", DataType.DATE);
    Column key = SCHEMA.columns().get(0);
    supports(
        Feature.LOG_TABLES, "needs a primary key", () -> tryOut(List.of(key), Partitioning.NONE));
    supports(
        Feature.KEYS_ANYWHERE,
        "primary key columns first",
        () -> tryOut(List.of(day, key), Partitioning.NONE, "k"));
    Partitioning byYear =
        new Partitioning(List.of(), null, List.of(new PartitionField(Transform.YEAR, "day", 0)));
    supports(
        Feature.PARTITIONED_BY, "no PARTITIONED BY", () -> tryOut(List.of(key, day), byYear, "k"));

    create(SCHEMA);
    supports(
        Feature.LARGE_CELLS,
        "a cell holds 64 KiB",
        () -> commit(change(INSERT, 1, "x".repeat(70_000), 1L, 1)));
    supports(
        Feature.WIDENING,
        "cannot change the type of t.must",
        () -> alter(new Alteration.WidenColumn("must", DataType.BIGINT)));
    supports(
        Feature.REBUCKETING,
        "'bucket.num' of the Kudu table t is fixed",
        () -> alter(new Alteration.SetProperties(Map.of("bucket.num", "8"))));
    supports(
        Feature.DELETE_FILES,
        "no delete files",
        () -> {
          try (TableWriter writer = table().writer()) {
            writer.maintain(new Maintenance.OptimizeDeletes(null));
          }
        });
    // An exclusive table can have only one name, so this one is not.
    store.create(
        TableName.of("plain"),
        new TableDefinition(SCHEMA, Partitioning.NONE, Storage.KUDU, Map.of()));
    TableDefinition external =
        new TableDefinition(
            new TableSchema(List.of(), List.of()),
            Partitioning.NONE,
            Storage.KUDU,
            Map.of(
                KuduProperties.EXTERNAL, "true", KuduProperties.TABLE_NAME, "tarn::public.plain"));
    supports(
        Feature.ATTACHING,
        "No Kudu cluster is set",
        () -> store.create(TableName.of("other"), external));
  }

  private void supports(Feature feature, String refusal, Runnable use) {
    if (lacks().contains(feature)) {
      assertThatThrownBy(use::run).isInstanceOf(TarnException.class).hasMessageContaining(refusal);
    } else {
      use.run();
    }
  }

  private void tryOut(List<Column> columns, Partitioning partitioning, String... key) {
    create(new TableSchema(columns, List.of(key)), partitioning);
    store.drop(NAME);
  }

  private void checkHistory(TableVersion now, long number, List<List<Object>> then) {
    try (TableVersion past = table().at(number).orElseThrow()) {
      assertThat(read(past, past.scan(Filter.ALL))).containsExactlyInAnyOrderElementsOf(then);
    }
    Changes changes = now.changesSince(number).orElseThrow();
    List<List<Object>> rows = new ArrayList<>(then);
    rows.addAll(read(now, changes.added()));
    read(now, changes.removed()).forEach(row -> assertThat(rows.remove(row)).isTrue());
    assertThat(rows).containsExactlyInAnyOrderElementsOf(read(now, now.scan(Filter.ALL)));
  }

  private void checkFilters(
      TableVersion version, Column column, List<Object> values, List<List<Object>> all) {
    int at = version.definition().schema().indexOf(column.name());
    Map<Filter, Predicate<Object>> filters = new HashMap<>();
    filters.put(new Filter.IsNull(column), Objects::isNull);
    filters.put(new Filter.IsNotNull(column), Objects::nonNull);
    if (column.type().kind() != DataType.Kind.LIST) {
      Object pivot = values.get(1);
      Function<Object, Integer> order = cell -> Values.compare(column.type(), cell, pivot);
      filters.put(new Filter.In(column, values), Objects::nonNull);
      filters.put(
          new Filter.Compare(column, Comparison.GREATER, pivot),
          cell -> cell != null && order.apply(cell) > 0);
      filters.put(
          new Filter.Compare(column, Comparison.LESS_OR_EQUAL, pivot),
          cell -> cell != null && order.apply(cell) <= 0);
    }
    filters.forEach(
        (filter, passes) ->
            assertThat(read(version, version.scan(filter)))
                .as("%s", filter)
                .containsAll(all.stream().filter(row -> passes.test(row.get(at))).toList()));
  }

  private static Partitioning ranges(int from, int to) {
    RangePartition range =
        new RangePartition(new Bound(List.of(from), true), new Bound(List.of(to), false));
    return new Partitioning(
        List.of(new HashLevel(List.of("k"), 2)),
        new RangeLevel(List.of("k"), List.of(range)),
        List.of());
  }

  private TableDefinition definition(
      TableSchema schema, Partitioning partitioning, Map<String, String> more) {
    Map<String, String> properties = new HashMap<>(properties());
    properties.putAll(more);
    // The embedded store expires all but the latest version unless told otherwise.
    properties.put("maintenance.enabled", "false");
    return new TableDefinition(schema, partitioning, storage(), properties);
  }

  private Table create(TableSchema schema) {
    return create(schema, Partitioning.NONE);
  }

  private Table create(TableSchema schema, Partitioning partitioning) {
    return store.create(NAME, definition(schema, partitioning, Map.of()));
  }

  private Table table() {
    return store.table(NAME).orElseThrow();
  }

  private void alter(Alteration alteration) {
    try (TableWriter writer = table().writer()) {
      writer.alter(alteration);
    }
  }

  private long commit(Object[]... changes) {
    try (TableWriter writer = table().writer()) {
      for (Rejection rejection : write(writer, OnRejection.STOP, changes)) {
        throw new TarnException(rejection.code(), "%s", rejection.message());
      }
      return writer.commit(Commit.of("test"));
    }
  }

  /** Each change is an operation, then cells. */
  static List<Rejection> write(TableWriter writer, OnRejection policy, Object[]... changes) {
    ChangeBatchBuilder rows = new ChangeBatchBuilder(writer.definition().schema());
    for (Object[] change : changes) {
      rows.add((Operation) change[0], Arrays.copyOfRange(change, 1, change.length));
    }
    try (ChangeBatch batch = rows.build()) {
      return writer.write(batch, policy);
    }
  }

  static Object[] change(Operation operation, Object... cells) {
    return Stream.concat(Stream.of(operation), Stream.of(cells)).toArray();
  }

  private static List<Object> row(Object... cells) {
    return Arrays.asList(cells);
  }

  private List<List<Object>> rows() {
    try (TableVersion version = table().current()) {
      return read(version, version.scan(Filter.ALL));
    }
  }

  private List<List<Object>> read(TableVersion version, Scan scan) {
    List<Column> columns = version.definition().schema().columns();
    List<List<Object>> rows = new ArrayList<>();
    try (DuckConnection connection = duck.connect();
        ScanBinder scans = connection.scans();
        ColumnBatches batches = connection.batches(scans.select(scan, columns), columns)) {
      for (List<FieldVector> vectors = batches.next(); vectors != null; vectors = batches.next()) {
        for (int row = 0; row < vectors.get(0).getValueCount(); row++) {
          List<Object> cells = new ArrayList<>();
          for (Column column : columns) {
            cells.add(Vectors.get(column.type(), vectors.get(cells.size()), row));
          }
          rows.add(cells);
        }
        vectors.forEach(FieldVector::close);
      }
    }
    assertThat(scan.rowCount()).isEqualTo(rows.size());
    return rows;
  }

  private static void fails(ErrorCode code, String text, Runnable action) {
    assertThatThrownBy(action::run)
        .hasMessageContaining(text)
        .isInstanceOfSatisfying(TarnException.class, e -> assertThat(e.code()).isEqualTo(code));
  }
}
