package dev.tarn.bench;

import dev.tarn.lake.io.Workers;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.fluss.client.Connection;
import org.apache.fluss.client.admin.Admin;
import org.apache.fluss.client.admin.OffsetSpec;
import org.apache.fluss.client.table.Table;
import org.apache.fluss.client.table.scanner.ScanRecord;
import org.apache.fluss.client.table.scanner.log.LogScanner;
import org.apache.fluss.client.table.writer.AppendWriter;
import org.apache.fluss.client.table.writer.UpsertWriter;
import org.apache.fluss.cluster.ServerType;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.row.BinaryString;
import org.apache.fluss.row.Decimal;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.row.TimestampNtz;
import org.apache.fluss.types.DataTypes;

/**
 * A Fluss table of four buckets with default options. Each core has a writer thread, and dividing
 * the keys among them is not timed. A commit is a flush, which waits for the server's answers.
 */
final class FlussSubject implements Subject {
  private static final List<Integer> BUCKETS = List.of(0, 1, 2, 3);
  private static final int WRITERS =
      Math.min(BUCKETS.size(), Runtime.getRuntime().availableProcessors());
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  private final TablePath path = TablePath.of("fluss", "orders-" + UUID.randomUUID());
  private final Connection connection;
  private final Admin admin;
  private final Table table;

  /** Whether the table has the order's id as its key. */
  enum Kind {
    PRIMARY_KEY,
    LOG
  }

  private record Change(boolean deletes, InternalRow row) {}

  FlussSubject(FlussCluster cluster, Kind kind) {
    Schema.Builder schema =
        Schema.newBuilder()
            .column("id", DataTypes.BIGINT())
            .column("custid", DataTypes.INT())
            .column("region", DataTypes.STRING())
            .column("status", DataTypes.STRING())
            .column("amt", DataTypes.DECIMAL(12, 2))
            .column("qty", DataTypes.INT())
            .column("ts", DataTypes.TIMESTAMP(6))
            .column("note", DataTypes.STRING());
    if (kind == Kind.PRIMARY_KEY) {
      schema.primaryKey("id");
    }
    this.connection = cluster.connect();
    this.admin = connection.getAdmin();
    Instant deadline = Instant.now().plus(PATIENCE);
    // A tablet server listens before the coordinator knows of it.
    while (admin.getServerNodes().join().stream()
        .noneMatch(node -> node.serverType() == ServerType.TABLET_SERVER)) {
      requireBefore(deadline);
      LockSupport.parkNanos(200_000_000);
    }
    TableDescriptor descriptor =
        TableDescriptor.builder().schema(schema.build()).distributedBy(BUCKETS.size()).build();
    admin.createTable(path, descriptor, false).join();
    this.table = connection.getTable(path);
  }

  @Override
  public Runnable prepare(OrderStream stream, int commit) {
    Collection<List<Change>> shares =
        stream
            .changesOf(commit)
            .mapToObj(
                change ->
                    new Change(
                        stream.kind(change) == OrderStream.Kind.DELETE, row(stream.order(change))))
            .collect(Collectors.groupingBy(change -> change.row().getLong(0) % WRITERS))
            .values();
    return () ->
        Workers.forEach(
            List.copyOf(shares),
            table.getTableInfo().hasPrimaryKey() ? this::upsert : this::append);
  }

  // Watching each row's future would slow Fluss down. Reading back finds a write that failed.
  @SuppressWarnings("FutureReturnValueIgnored")
  private void upsert(List<Change> changes) {
    UpsertWriter writer = table.newUpsert().createWriter();
    for (Change change : changes) {
      if (change.deletes()) {
        writer.delete(change.row());
      } else {
        writer.upsert(change.row());
      }
    }
    writer.flush();
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private void append(List<Change> changes) {
    AppendWriter writer = table.newAppend().createWriter();
    for (Change change : changes) {
      writer.append(change.row());
    }
    writer.flush();
  }

  private static InternalRow row(Order order) {
    return GenericRow.of(
        order.id(),
        order.customer(),
        BinaryString.fromString(order.region()),
        BinaryString.fromString(order.status()),
        Decimal.fromUnscaledLong(order.cents(), 12, 2),
        order.quantity(),
        TimestampNtz.fromMicros(order.micros()),
        BinaryString.fromString(order.note()));
  }

  /** Replays the log. That of a primary-key table also holds each row that a change removed. */
  @Override
  public Checksum readBack() {
    long unread =
        admin.listOffsets(path, BUCKETS, new OffsetSpec.LatestSpec()).all().join().values().stream()
            .mapToLong(Long::longValue)
            .sum();
    Checksum checksum = new Checksum();
    Instant deadline = Instant.now().plus(PATIENCE);
    try (LogScanner scanner = table.newScan().createLogScanner()) {
      BUCKETS.forEach(scanner::subscribeFromBeginning);
      while (unread > 0) {
        requireBefore(deadline);
        for (ScanRecord logged : scanner.poll(Duration.ofSeconds(1))) {
          switch (logged.getChangeType()) {
            case UPDATE_BEFORE, DELETE -> checksum.remove(order(logged.getRow()));
            case APPEND_ONLY, INSERT, UPDATE_AFTER -> checksum.add(order(logged.getRow()));
          }
          unread--;
        }
      }
    } catch (Exception e) {
      throw new IllegalStateException("Cannot read Fluss's log", e);
    }
    return checksum;
  }

  private static Order order(InternalRow row) {
    return new Order(
        row.getLong(0),
        row.getInt(1),
        row.getString(2).toString(),
        row.getString(3).toString(),
        row.getDecimal(4, 12, 2).toUnscaledLong(),
        row.getInt(5),
        row.getTimestampNtz(6, 6).toEpochMicros(),
        row.getString(7).toString());
  }

  private static void requireBefore(Instant deadline) {
    if (Instant.now().isAfter(deadline)) {
      throw new IllegalStateException("Fluss did not answer within " + PATIENCE);
    }
  }

  @Override
  public void close() {
    try (connection;
        admin;
        table) {
      admin.dropTable(path, false).join();
    } catch (Exception e) {
      throw new IllegalStateException("Cannot drop Fluss's table", e);
    }
  }
}
