package dev.tarn.engine.dml;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.ChangeBatchBuilder;
import dev.tarn.core.change.Operation;
import dev.tarn.core.error.Cancellation;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.store.TableWriter.OnRejection;
import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Vectors;
import dev.tarn.engine.context.Outcome;
import dev.tarn.engine.context.StatementContext;
import dev.tarn.engine.convert.Batches;
import dev.tarn.engine.convert.Conversion;
import dev.tarn.engine.convert.SourceQuery;
import dev.tarn.engine.convert.ValueRows;
import dev.tarn.engine.statement.RowSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows to a table and commits them, all or none. A query for them must start after the
 * writer is taken, so that no other commit comes between reading and writing.
 */
public final class RowLoader {
  private final StatementContext context;
  private final TableWriter writer;
  private final TableSchema schema;

  public RowLoader(StatementContext context, TableWriter writer) {
    this.context = context;
    this.writer = writer;
    this.schema = writer.definition().schema();
  }

  /** Applies one operation to every row. The columns that are not targets are absent. */
  public Outcome load(SourceQuery source, List<Column> targets, Operation operation, String word) {
    Conversion conversion = new Conversion(source, targets);
    AtomicLong count = new AtomicLong();
    Batches.read(
        context.runner(),
        conversion.sql(),
        conversion.columns(),
        batch -> {
          conversion.check(batch);
          Operation[] operations = new Operation[batch.get(0).getValueCount()];
          Arrays.fill(operations, operation);
          write(targets, batch, operations);
          count.addAndGet(operations.length);
        });
    return commit(conversion.roundings(), word, count.get());
  }

  /** Applies one operation to rows of a {@code VALUES} list, which come a chunk at a time. */
  Outcome load(
      String with,
      Iterator<List<List<RowSource.Cell>>> chunks,
      List<Column> targets,
      Operation operation,
      String word) {
    List<String> roundings = List.of();
    long count = 0;
    while (chunks.hasNext()) {
      Cancellation.check();
      ValueRows values = ValueRows.evaluate(context.runner(), with, chunks.next(), targets);
      write(values, targets, operation);
      count += values.rows().size();
      roundings = roundings.isEmpty() ? values.roundings() : roundings;
    }
    return commit(roundings, word, count);
  }

  private void write(ValueRows values, List<Column> targets, Operation operation) {
    ChangeBatchBuilder batch = new ChangeBatchBuilder(schema);
    int[] places = places(schema, targets);
    values.rows().forEach(row -> batch.add(operation, spread(row, places)));
    write(batch.build());
  }

  /** For each column of a table, where it is among the targets, or -1. */
  static int[] places(TableSchema schema, List<Column> targets) {
    return schema.columns().stream().mapToInt(targets::indexOf).toArray();
  }

  /** The targets' values as a row of the table, in which the other columns are absent. */
  static @Nullable Object[] spread(List<@Nullable Object> values, int[] places) {
    @Nullable Object[] row = new Object[places.length];
    for (int i = 0; i < row.length; i++) {
      row[i] = places[i] < 0 ? ChangeBatchBuilder.ABSENT : values.get(places[i]);
    }
    return row;
  }

  static TarnException refusal(Rejection rejection) {
    return new TarnException(rejection.code(), "%s. No row was changed", rejection.message());
  }

  /**
   * Replaces rows by ones with other keys. Every old key is deleted before any new row is inserted,
   * so that rows may take each other's keys, as in {@code SET id = id + 1}.
   *
   * @param source yields all columns of the new row, and then the old key
   */
  Outcome move(SourceQuery source) {
    List<Column> targets = new ArrayList<>(schema.columns());
    targets.addAll(schema.keyColumns());
    Conversion conversion = new Conversion(source, targets);
    List<Column> columns = new ArrayList<>(conversion.columns());
    List<String> values = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      int keyPosition =
          i < schema.columns().size() ? schema.keyColumns().indexOf(targets.get(i)) : -1;
      String old =
          keyPosition < 0 ? "NULL" : columns.get(schema.columns().size() + keyPosition).name();
      values.add("CASE WHEN is_new THEN " + columns.get(i).name() + " ELSE " + old + " END");
    }
    columns.add(Column.optional(columns.size() + 1, "is_new", DataType.BOOLEAN));
    AtomicLong count = new AtomicLong();
    // Unless it is materialized, DuckDB may test a volatile condition once for each phase.
    String sql =
        "WITH moved AS MATERIALIZED ("
            + conversion.sql()
            + ") SELECT "
            + String.join(", ", values)
            + ", is_new FROM moved, (VALUES (false), (true)) AS phases(is_new) ORDER BY is_new";
    Batches.read(
        context.runner(),
        sql,
        columns,
        batch -> {
          conversion.check(batch);
          BitVector isNew = (BitVector) batch.get(batch.size() - 1);
          Operation[] operations = new Operation[isNew.getValueCount()];
          Arrays.setAll(operations, i -> isNew.get(i) == 1 ? Operation.INSERT : Operation.DELETE);
          write(schema.columns(), batch, operations);
          count.addAndGet(operations.length);
        });
    return commit(conversion.roundings(), "update", count.get() / 2);
  }

  private void write(List<Column> targets, List<FieldVector> batch, Operation[] operations) {
    List<FieldVector> vectors = new ArrayList<>();
    Map<Integer, BitSet> absent = new HashMap<>();
    for (Column column : schema.columns()) {
      FieldVector vector = Vectors.create(column.name(), column.type());
      int position = targets.indexOf(column);
      if (position >= 0) {
        batch.get(position).makeTransferPair(vector).transfer();
      } else {
        vector.setValueCount(operations.length);
        BitSet everyRow = new BitSet();
        everyRow.set(0, operations.length);
        absent.put(vectors.size(), everyRow);
      }
      vectors.add(vector);
    }
    write(new ChangeBatch(schema, vectors, operations, absent));
  }

  private void write(ChangeBatch changes) {
    try (changes) {
      List<Rejection> rejections = writer.write(changes, OnRejection.STOP);
      if (!rejections.isEmpty()) {
        throw refusal(rejections.get(0));
      }
    }
  }

  private Outcome commit(List<String> roundings, String word, long count) {
    Cancellation.check();
    writer.commitAndClose(Commit.of(word));
    roundings.forEach(context::notice);
    return Outcome.changed(count);
  }
}
