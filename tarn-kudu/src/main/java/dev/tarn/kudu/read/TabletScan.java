package dev.tarn.kudu.read;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Column;
import dev.tarn.kudu.client.ClientInternals;
import dev.tarn.kudu.schema.Mapping.Place;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.arrow.vector.FieldVector;
import org.apache.kudu.client.AsyncKuduScanner;
import org.apache.kudu.client.KuduClient;
import org.apache.kudu.client.KuduPredicate;
import org.apache.kudu.client.KuduScanToken;
import org.apache.kudu.client.KuduScanner;
import org.apache.kudu.client.RowResultIterator;
import org.jspecify.annotations.Nullable;

/** One pass over a snapshot's tablets, several at a time. For one reading thread. */
public final class TabletScan implements AutoCloseable {
  private static final int MAX_THREADS = 8;
  private static final long POLL_MILLIS = 20;
  private static final Block END = new Block("", 0, List.of(), new BitSet());

  private final KuduSnapshot snapshot;
  private final List<Place> places;
  private final boolean isDiff;
  private final Queue<KuduScanToken> waiting;
  private final BlockingQueue<Block> ready = new ArrayBlockingQueue<>(2 * MAX_THREADS);
  private volatile @Nullable Throwable failure;
  private volatile boolean closed;
  private int running;

  private TabletScan(
      KuduSnapshot snapshot,
      List<Column> columns,
      List<KuduPredicate> predicates,
      OptionalLong from) {
    this.snapshot = snapshot;
    this.places = columns.stream().map(snapshot.mapping()::place).toList();
    this.isDiff = from.isPresent();
    List<Integer> projection =
        Stream.concat(
                places.stream().map(Place::index),
                places.stream().map(Place::nullFlag).filter(index -> index >= 0))
            .toList();
    this.waiting = new ConcurrentLinkedQueue<>(tokens(snapshot, projection, predicates, from));
    this.running = Math.min(MAX_THREADS, waiting.size());
    for (int i = running; i > 0; i--) {
      snapshot.connection().threads().execute(this::work);
    }
  }

  /** Every row, with just these columns. */
  public static TabletScan of(KuduSnapshot snapshot, List<Column> columns) {
    return of(snapshot, columns, List.of());
  }

  static TabletScan of(
      KuduSnapshot snapshot, List<Column> columns, List<KuduPredicate> predicates) {
    return new TabletScan(snapshot, columns, predicates, OptionalLong.empty());
  }

  /** The rows that were written or deleted since an earlier snapshot. */
  static TabletScan since(KuduSnapshot earlier, KuduSnapshot snapshot, List<Column> columns) {
    return new TabletScan(snapshot, columns, List.of(), OptionalLong.of(earlier.timestamp()));
  }

  static int tabletCount(KuduSnapshot snapshot, List<KuduPredicate> predicates) {
    return tokens(snapshot, List.of(), predicates, OptionalLong.empty()).size();
  }

  /** The next rows, which the caller closes; null after the last. */
  public @Nullable Block next() {
    while (running > 0) {
      // After a failure, no worker may be left to answer.
      Block block =
          failure != null
              ? END
              : snapshot.connection().call(action(snapshot), unused -> ready.take());
      Throwable met = failure;
      if (met != null) {
        block.close();
        throw TarnException.from(met);
      }
      if (block.rowCount() > 0) {
        return block;
      }
      running--;
    }
    return null;
  }

  @Override
  public void close() {
    closed = true;
    discardReady();
  }

  private static List<KuduScanToken> tokens(
      KuduSnapshot snapshot,
      List<Integer> projection,
      List<KuduPredicate> predicates,
      OptionalLong from) {
    return snapshot
        .connection()
        .call(
            action(snapshot),
            client -> {
              KuduScanToken.KuduScanTokenBuilder scan =
                  client
                      .newScanTokenBuilder(snapshot.table())
                      .includeTabletMetadata(false)
                      .setProjectedColumnIndexes(projection)
                      .readMode(AsyncKuduScanner.ReadMode.READ_AT_SNAPSHOT)
                      .snapshotTimestampRaw(snapshot.timestamp());
              from.ifPresent(start -> scan.diffScan(start, snapshot.timestamp()));
              predicates.forEach(scan::addPredicate);
              return scan.build();
            });
  }

  private static String action(KuduSnapshot snapshot) {
    return "read " + snapshot.entry().name();
  }

  private void work() {
    try {
      for (KuduScanToken token = waiting.poll(); token != null && !closed; token = waiting.poll()) {
        KuduScanToken next = token;
        snapshot.connection().call(action(snapshot), client -> read(client, next));
      }
    } catch (RuntimeException | Error e) {
      failure = e;
    } finally {
      hand(END);
    }
  }

  private boolean read(KuduClient client, KuduScanToken token) throws IOException {
    KuduScanner scanner = token.intoScanner(client);
    if (!places.isEmpty()) {
      scanner.setRowDataFormat(AsyncKuduScanner.RowDataFormat.COLUMNAR);
    }
    while (!closed && scanner.hasMoreRows()) {
      RowResultIterator response = scanner.nextRows();
      if (response != null && response.getNumRows() > 0) {
        hand(block(KuduSnapshot.idOf(token.getTablet()), response));
      }
    }
    return scanner.close() == null;
  }

  private Block block(String tablet, RowResultIterator response) {
    int rows = response.getNumRows();
    List<FieldVector> vectors = new ArrayList<>();
    int companion = places.size();
    try {
      for (Place place : places) {
        vectors.add(
            ColumnCopier.copy(
                place,
                ClientInternals.column(response, vectors.size()),
                place.nullFlag() < 0 ? null : ClientInternals.column(response, companion++),
                rows));
      }
    } catch (RuntimeException e) {
      vectors.forEach(FieldVector::close);
      throw e;
    }
    BitSet deleted =
        isDiff
            ? ColumnCopier.marked(ClientInternals.column(response, companion), rows)
            : new BitSet();
    return new Block(tablet, rows, vectors, deleted);
  }

  private void hand(Block block) {
    try {
      while (!ready.offer(block, POLL_MILLIS, TimeUnit.MILLISECONDS)) {
        if (closed) {
          block.close();
          return;
        }
      }
    } catch (InterruptedException e) {
      // The connection is closing. Making room lets the reader wake up and see that.
      failure = new TarnException(ErrorCode.CANCELLED, e, "The warehouse was closed during a scan");
      block.close();
      discardReady();
      closed |= !ready.offer(END);
    }
    if (closed) {
      discardReady();
    }
  }

  private void discardReady() {
    for (Block block = ready.poll(); block != null; block = ready.poll()) {
      block.close();
    }
  }
}
