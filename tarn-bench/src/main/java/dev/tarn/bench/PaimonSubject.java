package dev.tarn.bench;

import dev.tarn.lake.io.Workers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaManager;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.StreamTableCommit;
import org.apache.paimon.table.sink.StreamTableWrite;
import org.apache.paimon.table.sink.StreamWriteBuilder;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowKind;

/**
 * A Paimon primary-key table of four buckets with default options, through its Java API. As under
 * Flink, each writer has a thread and its own buckets. Sorting rows by writer is not timed.
 */
final class PaimonSubject implements Subject {
  private static final int BUCKETS = 4;
  private static final int WRITERS = Math.min(BUCKETS, Runtime.getRuntime().availableProcessors());

  private final FileStoreTable table;
  private final List<StreamTableWrite> writers;
  private final StreamTableCommit committer;

  PaimonSubject(Path folder) {
    Schema schema =
        Schema.newBuilder()
            .column("id", DataTypes.BIGINT())
            .column("custid", DataTypes.INT())
            .column("region", DataTypes.STRING())
            .column("status", DataTypes.STRING())
            .column("amt", DataTypes.DECIMAL(12, 2))
            .column("qty", DataTypes.INT())
            .column("ts", DataTypes.TIMESTAMP(6))
            .column("note", DataTypes.STRING())
            .primaryKey("id")
            .option("bucket", Integer.toString(BUCKETS))
            .build();
    org.apache.paimon.fs.Path location = new org.apache.paimon.fs.Path(folder.toUri());
    unchecked(() -> new SchemaManager(LocalFileIO.create(), location).createTable(schema));
    this.table = FileStoreTableFactory.create(LocalFileIO.create(), location);
    StreamWriteBuilder builder = table.newStreamWriteBuilder();
    this.writers = Stream.generate(builder::newWrite).limit(WRITERS).toList();
    this.committer = builder.newCommit();
  }

  @Override
  public Runnable prepare(OrderStream stream, int commit) {
    Map<Integer, List<InternalRow>> shares =
        stream
            .changesOf(commit)
            .mapToObj(change -> row(stream.kind(change), stream.order(change)))
            .collect(Collectors.groupingBy(row -> writers.get(0).getBucket(row) % WRITERS));
    return () -> {
      List<CommitMessage> messages = Collections.synchronizedList(new ArrayList<>());
      Workers.forEach(
          List.copyOf(shares.entrySet()),
          share ->
              messages.addAll(
                  unchecked(() -> write(writers.get(share.getKey()), share.getValue(), commit))));
      committer.commit(commit, messages);
    };
  }

  private static List<CommitMessage> write(
      StreamTableWrite writer, List<InternalRow> rows, int commit) throws Exception {
    for (InternalRow row : rows) {
      writer.write(row);
    }
    return writer.prepareCommit(false, commit);
  }

  private static InternalRow row(OrderStream.Kind kind, Order order) {
    return GenericRow.ofKind(
        switch (kind) {
          case INSERT -> RowKind.INSERT;
          case UPDATE -> RowKind.UPDATE_AFTER;
          case DELETE -> RowKind.DELETE;
        },
        order.id(),
        order.customer(),
        BinaryString.fromString(order.region()),
        BinaryString.fromString(order.status()),
        Decimal.fromUnscaledLong(order.cents(), 12, 2),
        order.quantity(),
        Timestamp.fromMicros(order.micros()),
        BinaryString.fromString(order.note()));
  }

  @Override
  public Checksum readBack() {
    Checksum checksum = new Checksum();
    ReadBuilder read = table.newReadBuilder();
    try (RecordReader<InternalRow> rows = read.newRead().createReader(read.newScan().plan())) {
      rows.forEachRemaining(
          row ->
              checksum.add(
                  new Order(
                      row.getLong(0),
                      row.getInt(1),
                      row.getString(2).toString(),
                      row.getString(3).toString(),
                      row.getDecimal(4, 12, 2).toUnscaledLong(),
                      row.getInt(5),
                      row.getTimestamp(6, 6).toMicros(),
                      row.getString(7).toString())));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return checksum;
  }

  @Override
  public void close() {
    unchecked(
        () -> {
          for (StreamTableWrite writer : writers) {
            writer.close();
          }
          committer.close();
          return true;
        });
  }

  private static <T> T unchecked(Callable<T> call) {
    try {
      return call.call();
    } catch (Exception e) {
      throw new IllegalStateException("Paimon failed", e);
    }
  }
}
