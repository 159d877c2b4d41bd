package dev.tarn.bench;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.ChangeBatchBuilder;
import dev.tarn.core.change.Operation;
import dev.tarn.core.scan.Filter;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.store.TableWriter.OnRejection;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.DataType;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.lake.LakeStore;
import dev.tarn.lake.rows.ScanReader;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Tarn's embedded store, with its default limits: commits are synced and compaction runs. */
final class TarnSubject implements Subject {
  static final TableName NAME = TableName.of("orders");

  private static final int BATCH_ROWS = 10_000;

  private final KeyShape keyShape;
  private final DuckDb duck;
  private final LakeStore store;
  private final Table table;
  private final TableSchema schema;

  /** How the order's id is stored. */
  enum KeyShape {
    BIGINT,
    /** As text of 18 characters. */
    TEXT,
    /** As its last three digits, and the others. */
    TWO_COLUMNS,
    /** As a BIGINT that is no key, in a log table. */
    NONE
  }

  TarnSubject(Path folder, KeyShape keyShape, Map<String, String> properties) {
    List<Column> columns = new ArrayList<>();
    columns.add(
        Column.required(0, "id", keyShape == KeyShape.TEXT ? DataType.STRING : DataType.BIGINT));
    if (keyShape == KeyShape.TWO_COLUMNS) {
      columns.add(Column.required(0, "line", DataType.INT));
    }
    List<String> key =
        keyShape == KeyShape.NONE ? List.of() : columns.stream().map(Column::name).toList();
    columns.addAll(
        List.of(
            Column.optional(0, "custid", DataType.INT),
            Column.optional(0, "region", DataType.STRING),
            Column.optional(0, "status", DataType.STRING),
            Column.optional(0, "amt", DataType.decimal(12, 2)),
            Column.optional(0, "qty", DataType.INT),
            Column.optional(0, "ts", DataType.TIMESTAMP),
            Column.optional(0, "note", DataType.STRING)));
    this.keyShape = keyShape;
    this.duck = DuckDb.open(folder.resolve("tmp"));
    this.store = LakeStore.open(folder, duck);
    this.table = store.create(NAME, TableDefinition.of(new TableSchema(columns, key), properties));
    this.schema = table.definition().schema();
  }

  Table table() {
    return table;
  }

  @Override
  public Runnable prepare(OrderStream stream, int commit) {
    int[] changes = stream.changesOf(commit).toArray();
    Operation write = keyShape == KeyShape.NONE ? Operation.INSERT : Operation.UPSERT;
    List<ChangeBatch> batches = new ArrayList<>();
    for (int from = 0; from < changes.length; from += BATCH_ROWS) {
      ChangeBatchBuilder builder = new ChangeBatchBuilder(schema);
      for (int change : Arrays.copyOfRange(changes, from, from + BATCH_ROWS)) {
        if (stream.kind(change) == OrderStream.Kind.DELETE) {
          builder.add(Operation.DELETE_IF_PRESENT, key(stream.order(change)).toArray());
        } else {
          builder.add(write, values(stream.order(change), stream.isPartial(change)));
        }
      }
      batches.add(builder.build());
    }
    return () -> commit(batches);
  }

  ChangeBatch upserts(List<Order> orders) {
    ChangeBatchBuilder builder = new ChangeBatchBuilder(schema);
    orders.forEach(order -> builder.add(Operation.UPSERT, values(order, false)));
    return builder.build();
  }

  /** Commits the batches, as one statement would, and closes them. */
  void commit(List<ChangeBatch> batches) {
    try (TableWriter writer = table.writer()) {
      for (ChangeBatch batch : batches) {
        try (batch) {
          writer.write(batch, OnRejection.STOP);
        }
      }
      writer.commitAndClose(Commit.of("benchmark"));
    }
  }

  @Override
  public Checksum readBack() {
    Checksum checksum = new Checksum();
    try (TableVersion version = table.current()) {
      new ScanReader(duck)
          .read(
              version.scan(Filter.ALL).parts(),
              schema.columns(),
              chunk -> {
                for (int row : chunk.rows().all()) {
                  checksum.add(
                      order(
                          chunk.rows().cells().stream()
                              .map(c -> requireNonNull(c.get(row)))
                              .iterator()));
                }
              });
    }
    return checksum;
  }

  private List<Object> key(Order order) {
    return switch (keyShape) {
      case BIGINT, NONE -> List.of(order.id());
      case TEXT -> List.of("order-" + (100_000_000_000L + order.id()));
      case TWO_COLUMNS -> List.of(order.id() / 1000, (int) (order.id() % 1000));
    };
  }

  private Object[] values(Order order, boolean partial) {
    UnaryOperator<Object> whole = value -> partial ? ChangeBatchBuilder.ABSENT : value;
    return Stream.concat(
            key(order).stream(),
            Stream.of(
                whole.apply(order.customer()),
                whole.apply(order.region()),
                order.status(),
                BigDecimal.valueOf(order.cents(), 2),
                whole.apply(order.quantity()),
                whole.apply(order.micros()),
                whole.apply(order.note())))
        .toArray();
  }

  private Order order(Iterator<Object> values) {
    long id =
        switch (keyShape) {
          case BIGINT, NONE -> (Long) values.next();
          case TEXT -> Long.parseLong(((String) values.next()).substring("order-1".length()));
          case TWO_COLUMNS -> (Long) values.next() * 1000 + (Integer) values.next();
        };
    return new Order(
        id,
        (Integer) values.next(),
        (String) values.next(),
        (String) values.next(),
        ((BigDecimal) values.next()).unscaledValue().longValueExact(),
        (Integer) values.next(),
        (Long) values.next(),
        (String) values.next());
  }

  @Override
  public void close() {
    try (duck) {
      store.close();
    }
  }
}
