package dev.tarn.core.share;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.Operation;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.task.TaskContext;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;

/**
 * Sends one task's changes to their shares, each share's in their order. It gathers many batches
 * first, so that blocks are worth sending even when there are thousands of shares.
 */
public final class RowSender implements AutoCloseable {
  private static final int HELD_BYTES = 32 << 20;
  private static final int BLOCK_BYTES = 1 << 20;
  private static final int BYTES_BESIDE_CELLS = 24;

  private final TaskContext context;
  private final TableSchema schema;
  private final int shares;
  private final List<Held> held = new ArrayList<>();
  private long heldBytes;
  private long rows;
  private Tally tally = Tally.NONE;

  @SuppressWarnings("ArrayRecordComponent") // Never compared, and too long to box.
  private record Held(ChangeBatch batch, int[] shares, long firstRow) {}

  public RowSender(TaskContext context, TableSchema schema, int shares) {
    this.context = context;
    this.schema = schema;
    this.shares = shares;
  }

  /** The caller still owns the batch, and may close it at once. */
  public void send(ChangeBatch batch, Shares.Routes routes) {
    VectorSchemaRoot kept = RowBlock.emptyRoot(schema);
    try (ArrowRecordBatch cells = RowBlock.cellsOf(batch)) {
      new VectorLoader(kept).load(cells);
    }
    Map<Integer, BitSet> absent = new HashMap<>();
    for (int column = 0; column < schema.columns().size(); column++) {
      absent.put(column, (BitSet) batch.absentRows(column).clone());
    }
    held.add(
        new Held(
            new ChangeBatch(schema, kept.getFieldVectors(), routes.operations(), absent),
            routes.shares(),
            rows));
    rows += batch.rowCount();
    heldBytes += RowBlock.size(batch) + (long) BYTES_BESIDE_CELLS * batch.rowCount();
    if (heldBytes > HELD_BYTES) {
      flush();
    }
  }

  /** Tells every share that the table is emptied at this point. */
  public void truncate() {
    flush();
    for (int share = 0; share < shares; share++) {
      context.send(share, new byte[0]);
    }
  }

  /** Sends what is left, and accounts for all that was sent. */
  public Tally finish() {
    flush();
    return tally;
  }

  @Override
  public void close() {
    held.forEach(each -> each.batch().close());
    held.clear();
    heldBytes = 0;
  }

  private void flush() {
    int[] starts = new int[shares + 1];
    held.forEach(each -> Arrays.stream(each.shares()).forEach(share -> starts[share + 1]++));
    for (int share = 0; share < shares; share++) {
      starts[share + 1] += starts[share];
    }
    // By share, each row's batch in the upper half and its position there in the lower.
    long[] places = new long[starts[shares]];
    int[] next = starts.clone();
    for (int batch = 0; batch < held.size(); batch++) {
      int[] owners = held.get(batch).shares();
      for (int row = 0; row < owners.length; row++) {
        places[next[owners[row]]++] = (long) batch << 32 | row;
      }
    }
    int blockRows = (int) Math.max(1, (long) BLOCK_BYTES * places.length / (heldBytes + 1));
    for (int share = 0; share < shares; share++) {
      for (int from = starts[share]; from < starts[share + 1]; ) {
        int to = Math.min(from + blockRows, starts[share + 1]);
        // The two rows of a move stay in one batch.
        to += operation(places[to - 1]) == Operation.MOVE_FROM && to < starts[share + 1] ? 1 : 0;
        try (RowBlock block = gather(Arrays.copyOfRange(places, from, to))) {
          tally = tally.plus(block.ids());
          context.send(share, block.toBytes());
        }
        from = to;
      }
    }
    close();
  }

  private RowBlock gather(long[] places) {
    long[] ids = new long[places.length];
    Operation[] operations = new Operation[places.length];
    for (int i = 0; i < places.length; i++) {
      ids[i] = RowBlock.id(context.index(), source(places[i]).firstRow() + (int) places[i]);
      operations[i] = operation(places[i]);
    }
    List<FieldVector> vectors = RowBlock.emptyRoot(schema).getFieldVectors();
    Map<Integer, BitSet> absent = new HashMap<>();
    for (int column = 0; column < vectors.size(); column++) {
      absent.put(column, copy(column, places, vectors.get(column)));
    }
    return new RowBlock(new ChangeBatch(schema, vectors, operations, absent), ids);
  }

  /** Returns the rows that lack the column. */
  private BitSet copy(int column, long[] places, FieldVector target) {
    DataType type = schema.columns().get(column).type();
    BitSet absent = new BitSet();
    target.setInitialCapacity(places.length);
    target.allocateNew();
    for (int i = 0; i < places.length; ) {
      long batch = places[i] >>> 32;
      FieldVector source = source(places[i]).batch().vector(column);
      BitSet lacking = source(places[i]).batch().absentRows(column);
      for (; i < places.length && places[i] >>> 32 == batch; i++) {
        int row = (int) places[i];
        if (lacking.get(row)) {
          absent.set(i);
        } else if (type.kind() == DataType.Kind.LIST) {
          // Arrow's own copying of lists does not know every type of item.
          Vectors.set(type, target, i, Vectors.get(type, source, row));
        } else {
          target.copyFromSafe(row, i, source);
        }
      }
    }
    target.setValueCount(places.length);
    return absent;
  }

  private Held source(long place) {
    return held.get((int) (place >>> 32));
  }

  private Operation operation(long place) {
    return source(place).batch().operation((int) place);
  }
}
