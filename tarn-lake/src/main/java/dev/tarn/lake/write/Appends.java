package dev.tarn.lake.write;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.Operation;
import dev.tarn.core.store.TableWriter.OnRejection;
import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.core.table.Bucketing;
import dev.tarn.core.table.LogColumns;
import dev.tarn.lake.definition.TableShape;
import dev.tarn.lake.index.Address;
import dev.tarn.lake.layout.BucketHash;
import dev.tarn.lake.rows.Cells;
import dev.tarn.lake.rows.LongCells;
import dev.tarn.lake.rows.Rows;
import dev.tarn.lake.state.TableState;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Appends to a log table: gives each row its bucket and its offset there. The counters are
 * committed with the rows, so no offset is used twice, whatever is truncated or expires.
 */
final class Appends {
  static final String NEXT_OFFSETS = TableEditor.OWN_STATE + "next-offsets";
  static final String LAST_BUCKET = TableEditor.OWN_STATE + "last-bucket";

  private final TableState state;
  private final Bucketing bucketing;
  private final long[] nextOffsets;
  private int lastBucket;
  private boolean confined;

  Appends(TableState state) {
    this.state = state;
    this.bucketing = state.shape().options().bucketing();
    long[] stored =
        Arrays.stream(state.state().getOrDefault(NEXT_OFFSETS, "0").split(","))
            .mapToLong(Long::parseLong)
            .toArray();
    this.nextOffsets = Arrays.copyOf(stored, Math.max(stored.length, bucketing.buckets()));
    String last = state.state().get(LAST_BUCKET);
    this.lastBucket =
        last == null
            ? ThreadLocalRandom.current().nextInt(bucketing.buckets())
            : Integer.parseInt(last);
  }

  /** Appends to just one bucket from now on, whose rows a router has picked. */
  void confineTo(int bucket) {
    lastBucket = bucket;
    confined = true;
  }

  /** The next offset of the bucket that was last appended to. */
  long nextOffset() {
    return nextOffsets[lastBucket];
  }

  /** Takes over a counter that a task has advanced. */
  void advance(int bucket, long nextOffset) {
    nextOffsets[bucket] = nextOffset;
  }

  /** Applies the batch that starts at row {@code first} of the staging. */
  List<Rejection> apply(
      ChangeBatch batch, Staging staging, int first, RowChecks checks, OnRejection onRejection) {
    List<Rejection> rejections = new ArrayList<>();
    for (int row = 0; row < batch.rowCount(); ) {
      Operation operation = batch.operation(row);
      Rejection rejection =
          operation == Operation.INSERT ? checks.check(row) : checks.appendOnly(row);
      rejection = rejection == null ? checks.checkAsNew(row) : rejection;
      if (rejection == null) {
        staging.keep(first + row, Address.NONE);
      } else {
        rejections.add(rejection);
        if (onRejection == OnRejection.STOP) {
          break;
        }
      }
      row += operation == Operation.MOVE_FROM ? 2 : 1;
    }
    place(staging, first);
    return rejections;
  }

  Map<String, String> counters() {
    return Map.of(
        NEXT_OFFSETS, Arrays.stream(nextOffsets).mapToObj(Long::toString).collect(joining(",")),
        LAST_BUCKET, Integer.toString(lastBucket));
  }

  private void place(Staging staging, int first) {
    Rows rows = staging.rows();
    TableShape shape = state.shape();
    List<Cells> key =
        rows.project(bucketing.columns().stream().map(shape::column).toList()).cells();
    LongCells buckets = (LongCells) rows.of(shape.column(LogColumns.BUCKET));
    LongCells offsets = (LongCells) rows.of(shape.column(LogColumns.OFFSET));
    LongCells times = (LongCells) rows.of(shape.column(LogColumns.APPENDED_AT));
    long now = ChronoUnit.MICROS.between(Instant.EPOCH, state.head().warehouse().now());
    boolean advance = !confined;
    for (int row = first; row < rows.size(); row++) {
      boolean live = staging.live().get(row);
      if (live && !confined && bucketing.policy() == Bucketing.Policy.HASH) {
        lastBucket = BucketHash.bucket(key, row, bucketing.buckets());
      } else if (live && advance) {
        lastBucket = (lastBucket + 1) % bucketing.buckets();
        advance = bucketing.policy() == Bucketing.Policy.ROUND_ROBIN;
      }
      buckets.addLong(lastBucket);
      offsets.addLong(live ? nextOffsets[lastBucket]++ : -1);
      times.addLong(now);
    }
  }
}
