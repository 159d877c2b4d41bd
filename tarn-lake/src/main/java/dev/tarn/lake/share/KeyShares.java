package dev.tarn.lake.share;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.Operation;
import dev.tarn.core.share.ShareWriter;
import dev.tarn.core.share.Shares;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.task.TaskContext;
import dev.tarn.lake.index.Keys;
import dev.tarn.lake.io.Hashes;
import dev.tarn.lake.layout.Layout;
import dev.tarn.lake.rows.Rows;
import dev.tarn.lake.state.DataEntry;
import dev.tarn.lake.state.TableLoader;
import dev.tarn.lake.state.TableState;
import dev.tarn.lake.write.BatchPreview;
import dev.tarn.lake.write.KeyOwner;
import dev.tarn.lake.write.ShareTransaction;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Divides a primary-key table by bucket, and each bucket by the hash of its keys.
 *
 * <p>A bucket follows from the key, so a share finds its keys among its own bucket's files, and
 * those of earlier layouts or other engines. It also writes to just that bucket.
 *
 * @param buckets those of the table's layout, or 1 if the key does not decide them
 * @param slices how many shares each bucket has
 * @param linked the {@link #codes} of the keys that the last share owns
 */
record KeyShares(TableAddress table, TableSchema schema, int buckets, int slices, Set<Long> linked)
    implements Shares {
  // At up to 31 bytes for a numeric key, the index of this many takes half a gigabyte.
  private static final long KEYS_PER_SHARE = 16_000_000;
  private static final int BUCKET_BITS = 20;

  static KeyShares of(TableState state, long newRows, int slots) {
    Layout layout = state.base().layout();
    int buckets =
        layout.isBucketedBy(state.shape().key()) && layout.bucketCount() < 1 << BUCKET_BITS
            ? layout.bucketCount()
            : 1;
    long rows = newRows + state.dataFiles().stream().mapToLong(DataEntry::rows).sum();
    long wanted = Math.max(slots, rows / KEYS_PER_SHARE + 1);
    return new KeyShares(
        TableAddress.of(state),
        state.shape().definition().schema(),
        buckets,
        Math.toIntExact((wanted + buckets - 1) / buckets),
        Set.of());
  }

  @Override
  public int count() {
    return buckets * slices + (linked.isEmpty() ? 0 : 1);
  }

  @Override
  public Shares linking(Set<Long> keys) {
    return new KeyShares(table, schema, buckets, slices, Set.copyOf(keys));
  }

  @Override
  public Router router(TaskContext context) {
    TableState state = table.open(context).latest();
    return batch -> route(state, batch);
  }

  @Override
  public ShareWriter open(TaskContext context) {
    TableLoader loader = table.open(context);
    Layout layout = loader.latest().base().layout();
    return new ShareTransaction(loader, context.index(), new Owner(layout, context.index()));
  }

  private Routes route(TableState state, ChangeBatch batch) {
    BatchPreview preview = new BatchPreview(state, batch);
    Rows key = preview.placing(state.shape().key());
    long[] codes = codes(state.base().layout(), key, Keys.of(key, 0));
    int[] shares = Arrays.stream(codes).mapToInt(this::shareOf).toArray();
    Operation[] operations = new Operation[codes.length];
    Arrays.setAll(operations, batch::operation);
    Set<Long> moved = new HashSet<>();
    for (int row = 0; row + 1 < codes.length; row++) {
      if (operations[row] != Operation.MOVE_FROM) {
        continue;
      }
      if (preview.isBrokenMove(row)) {
        // Any share will reject it.
        shares[row] = 0;
        shares[row + 1] = 0;
      } else if (preview.isWholeMove(row)) {
        operations[row] = Operation.DELETE_IF_PRESENT;
      } else {
        moved.add(codes[row]);
        moved.add(codes[row + 1]);
        shares[row + 1] = shares[row];
      }
    }
    return new Routes(shares, operations, moved);
  }

  /** For each key, part of its hash and then its bucket. Keys with one code have one owner. */
  private long[] codes(Layout layout, Rows key, Keys keys) {
    int[] bucketOf = buckets == 1 ? new int[key.size()] : layout.buckets(key);
    long[] codes = new long[key.size()];
    // Hashed again, or a share's keys would crowd into a part of its index.
    Arrays.setAll(codes, row -> Hashes.of(keys.hash(row)) << BUCKET_BITS | bucketOf[row]);
    return codes;
  }

  private static int bucketOf(long code) {
    return (int) code & ((1 << BUCKET_BITS) - 1);
  }

  private int shareOf(long code) {
    return !linked.isEmpty() && linked.contains(code)
        ? buckets * slices
        : bucketOf(code) * slices + (int) ((code >>> BUCKET_BITS) % slices);
  }

  private final class Owner implements KeyOwner {
    private final Layout layout;
    private final int share;
    private final boolean ownsLinked;
    private final Set<Integer> ownBuckets;

    Owner(Layout layout, int share) {
      this.layout = layout;
      this.share = share;
      this.ownsLinked = share == buckets * slices;
      this.ownBuckets =
          ownsLinked
              ? linked.stream().map(KeyShares::bucketOf).collect(Collectors.toSet())
              : Set.of(share / slices);
    }

    @Override
    public boolean mayHold(DataEntry file) {
      Integer bucket = bucket(file);
      return bucket == null || ownBuckets.contains(bucket);
    }

    @Override
    public IntPredicate owns(Rows rows, Keys keys) {
      long[] codes = codes(layout, rows, keys);
      return row -> shareOf(codes[row]) == share;
    }

    @Override
    public long expectedKeys(TableState state) {
      return ownsLinked
          ? linked.size()
          : state.dataFiles().stream()
                  .filter(this::mayHold)
                  .mapToLong(file -> bucket(file) == null ? file.rows() / buckets : file.rows())
                  .sum()
              / slices;
    }

    /** Null for a file that may have keys of any bucket. */
    private @Nullable Integer bucket(DataEntry file) {
      return buckets > 1 && layout.vouchesFor(file.partition(), file.location())
          ? layout.bucket(file.partition())
          : null;
    }
  }
}
