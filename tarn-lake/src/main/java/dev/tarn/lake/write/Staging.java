package dev.tarn.lake.write;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.Operation;
import dev.tarn.core.table.Column;
import dev.tarn.lake.definition.TableShape;
import dev.tarn.lake.index.Address;
import dev.tarn.lake.io.Workers;
import dev.tarn.lake.rows.Cells;
import dev.tarn.lake.rows.Rows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a transaction that are in no file yet. Every row of every batch lands here, in one
 * copy for each column; those that end up as no row are just not live.
 *
 * <p>Absent fields stay empty until {@link #complete}, so that stored values are fetched once for
 * all the batches.
 */
final class Staging {
  private final TableShape shape;
  private final BitSet live = new BitSet();
  private final BitSet deletes = new BitSet();
  private final Map<Integer, BitSet> absent = new TreeMap<>();
  private Rows rows;
  private int inheriting;
  private long[] predecessors = new long[0];

  Staging(TableShape shape) {
    this.shape = shape;
    this.rows = Rows.create(shape.stored());
  }

  Rows rows() {
    return rows;
  }

  /** Forgets rows that are {@linkplain #complete complete}, and keeps their room for the next. */
  void clear() {
    rows.cells().forEach(Cells::clear);
    live.clear();
    deletes.clear();
  }

  /** The rows that the table will have. */
  BitSet live() {
    return live;
  }

  /** The rows that removed their key. */
  BitSet deletes() {
    return deletes;
  }

  /** Adds the user's columns of a batch. Those that place a row are filled in at once. */
  void append(ChangeBatch batch) {
    int first = rows.size();
    List<String> placing =
        shape.hasKey()
            ? shape.definition().schema().primaryKey()
            : shape.options().bucketing().columns();
    for (int i = 0; i < batch.vectors().size(); i++) {
      BitSet lacking = batch.absentRows(i);
      if (!lacking.isEmpty() && placing.contains(rows.columns().get(i).name())) {
        appendFilled(batch, i, lacking);
        continue;
      }
      rows.cells().get(i).addAll(batch.vector(i));
      for (int row = lacking.nextSetBit(0); row >= 0; row = lacking.nextSetBit(row + 1)) {
        if (!batch.operation(row).usesOnlyKey()) {
          absent.computeIfAbsent(i, unused -> new BitSet()).set(first + row);
        }
      }
    }
  }

  private void appendFilled(ChangeBatch batch, int column, BitSet lacking) {
    Cells target = rows.cells().get(column);
    Cells given = Cells.create(target.type());
    given.addAll(batch.vector(column));
    for (int row = 0; row < given.size(); row++) {
      if (!lacking.get(row)) {
        target.add(given, row);
      } else if (row > 0 && batch.operation(row - 1) == Operation.MOVE_FROM) {
        target.add(target, target.size() - 1);
      } else {
        // A default names the key of a new row, never of one to change or remove.
        Operation operation = batch.operation(row);
        boolean adds = operation == Operation.INSERT || operation == Operation.UPSERT;
        target.add(adds ? rows.columns().get(column).defaultValue() : null);
      }
    }
  }

  /** At most how many rows wait for the values of older ones. */
  int inheriting() {
    return inheriting;
  }

  boolean isAbsent(int column, int row) {
    BitSet lacking = absent.get(column);
    return lacking != null && lacking.get(row);
  }

  /** Makes a row live. Its absent fields keep those of the row at {@code predecessor}, if any. */
  void keep(int row, long predecessor) {
    live.set(row);
    if (!absent.isEmpty() && predecessor != Address.NONE) {
      if (row >= predecessors.length) {
        predecessors = Arrays.copyOf(predecessors, Math.max(rows.size(), 2 * predecessors.length));
      }
      predecessors[row] = predecessor;
      inheriting++;
    }
  }

  /** Where a cell's value is: in a row here, in an older one, or nowhere, for the default. */
  long source(int column, long address) {
    long source = address;
    while (Address.place(source) == Address.STAGED && isAbsent(column, Address.position(source))) {
      source = predecessor(Address.position(source));
    }
    return source;
  }

  /** Gives every absent field its value. */
  void complete(BiFunction<List<Column>, LongStream, OldRows> fetch) {
    if (absent.isEmpty()) {
      return;
    }
    List<Integer> columns = List.copyOf(absent.keySet());
    BitSet partial = new BitSet();
    absent.values().forEach(partial::or);
    Supplier<LongStream> older =
        () ->
            partial.stream()
                .mapToLong(this::predecessor)
                .filter(
                    address -> address != Address.NONE && Address.place(address) != Address.STAGED);
    OldRows old =
        older.get().findAny().isEmpty()
            ? null
            : fetch.apply(columns.stream().map(rows.columns()::get).toList(), older.get());
    List<Cells> cells = new ArrayList<>(rows.cells());
    Workers.forEach(
        columns, column -> cells.set(column, complete(column, columns.indexOf(column), old)));
    rows = new Rows(rows.columns(), cells);
    absent.clear();
    inheriting = 0;
    predecessors = new long[0];
  }

  private Cells complete(int column, int oldColumn, @Nullable OldRows old) {
    BitSet lacking = requireNonNull(absent.get(column));
    Cells given = rows.cells().get(column);
    Cells whole = Cells.create(given.type());
    for (int row = 0; row < given.size(); row++) {
      long predecessor = predecessor(row);
      if (!lacking.get(row)) {
        whole.add(given, row);
      } else if (predecessor == Address.NONE) {
        whole.add(rows.columns().get(column).defaultValue());
      } else if (Address.place(predecessor) == Address.STAGED) {
        whole.add(whole, Address.position(predecessor));
      } else {
        requireNonNull(old).copy(predecessor, oldColumn, whole);
      }
    }
    return whole;
  }

  private long predecessor(int row) {
    return row < predecessors.length ? predecessors[row] : Address.NONE;
  }
}
