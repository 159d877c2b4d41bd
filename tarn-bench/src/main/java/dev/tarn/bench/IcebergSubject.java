package dev.tarn.bench;

import dev.tarn.lake.io.Workers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.BaseTaskWriter;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileWriterFactory;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.io.WriteResult;
import org.apache.iceberg.relocated.com.google.common.util.concurrent.MoreExecutors;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.DateTimeUtil;

/**
 * An Iceberg table of four buckets under the equality-delete writer that Flink and Debezium Server
 * use. Buckets are written side by side, and sorting rows into them is not timed. Nothing is synced
 * or compacted.
 */
final class IcebergSubject implements Subject {
  private static final int BUCKETS = 4;
  private static final long FILE_BYTES = 512L << 20;
  private static final Schema SCHEMA =
      new Schema(
          NestedField.required(1, "id", Types.LongType.get()),
          NestedField.optional(2, "custid", Types.IntegerType.get()),
          NestedField.optional(3, "region", Types.StringType.get()),
          NestedField.optional(4, "status", Types.StringType.get()),
          NestedField.optional(5, "amt", Types.DecimalType.of(12, 2)),
          NestedField.optional(6, "qty", Types.IntegerType.get()),
          NestedField.optional(7, "ts", Types.TimestampType.withoutZone()),
          NestedField.optional(8, "note", Types.StringType.get()));
  private static final Schema KEY = SCHEMA.select("id");
  private static final GenericRecord EMPTY_ROW = GenericRecord.create(SCHEMA);
  private static final GenericRecord EMPTY_KEY = GenericRecord.create(KEY);
  private static final Function<Object, Integer> BUCKET =
      Transforms.bucket(BUCKETS).bind(Types.LongType.get());

  private final Setup setup;
  private final Table table;
  private final FileWriterFactory<Record> writers;
  private final OutputFileFactory files;

  /** How the library is set up. */
  enum Setup {
    STOCK,
    /** Commits wait for no thread pool, and Hadoop's default settings are not copied for a file. */
    TUNED
  }

  /** Without its native library, Hadoop would start a {@code chmod} process for every file. */
  public static final class LocalFiles extends RawLocalFileSystem {
    @Override
    public void setPermission(org.apache.hadoop.fs.Path path, FsPermission permission) {}
  }

  private record Change(OrderStream.Kind kind, Record key, Record row) {}

  IcebergSubject(Path folder, Setup setup) {
    Configuration hadoop = new Configuration(setup == Setup.STOCK);
    hadoop.set("fs.file.impl", LocalFiles.class.getName());
    hadoop.setBoolean("fs.file.impl.disable.cache", true);
    this.setup = setup;
    this.table =
        new HadoopTables(hadoop)
            .create(
                SCHEMA,
                PartitionSpec.builderFor(SCHEMA).bucket("id", BUCKETS).build(),
                Map.of("format-version", "2"),
                folder.resolve("orders").toUri().toString());
    this.writers =
        new GenericFileWriterFactory.Builder(table)
            .equalityFieldIds(new int[] {1})
            .equalityDeleteRowSchema(KEY)
            .build();
    this.files = OutputFileFactory.builderFor(table, 0, 0).build();
  }

  @Override
  public Runnable prepare(OrderStream stream, int commit) {
    Map<Integer, List<Change>> buckets =
        stream
            .changesOf(commit)
            .mapToObj(change -> change(stream.kind(change), stream.order(change)))
            .collect(Collectors.groupingBy(change -> BUCKET.apply(change.key().get(0))));
    return () -> {
      List<WriteResult> written = Collections.synchronizedList(new ArrayList<>());
      Workers.forEach(
          List.copyOf(buckets.entrySet()),
          bucket -> written.add(new BucketWriter(bucket.getKey()).writeAll(bucket.getValue())));
      commit(WriteResult.builder().addAll(written).build());
    };
  }

  private void commit(WriteResult written) {
    RowDelta delta = table.newRowDelta();
    if (setup == Setup.TUNED) {
      ExecutorService direct = MoreExecutors.newDirectExecutorService();
      delta.scanManifestsWith(direct).writeManifestsWith(direct, 1);
    }
    Arrays.stream(written.dataFiles()).forEach(delta::addRows);
    Arrays.stream(written.deleteFiles()).forEach(delta::addDeletes);
    delta.commit();
  }

  private static Change change(OrderStream.Kind kind, Order order) {
    Record key = EMPTY_KEY.copy();
    key.set(0, order.id());
    Record row = EMPTY_ROW.copy();
    row.set(0, order.id());
    row.set(1, order.customer());
    row.set(2, order.region());
    row.set(3, order.status());
    row.set(4, BigDecimal.valueOf(order.cents(), 2));
    row.set(5, order.quantity());
    row.set(6, DateTimeUtil.timestampFromMicros(order.micros()));
    row.set(7, order.note());
    return new Change(kind, key, row);
  }

  @Override
  public Checksum readBack() {
    Checksum checksum = new Checksum();
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).build()) {
      for (Record row : rows) {
        checksum.add(
            new Order(
                row.get(0, Long.class),
                row.get(1, Integer.class),
                row.get(2, String.class),
                row.get(3, String.class),
                row.get(4, BigDecimal.class).unscaledValue().longValueExact(),
                row.get(5, Integer.class),
                DateTimeUtil.microsFromTimestamp(row.get(6, LocalDateTime.class)),
                row.get(7, String.class)));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return checksum;
  }

  @Override
  public void close() {}

  /** One bucket's files in one commit. An insert writes no delete, as in Flink's changelog mode. */
  private final class BucketWriter extends BaseTaskWriter<Record> {
    private final BaseEqualityDeltaWriter delta;

    BucketWriter(int bucket) {
      super(table.spec(), FileFormat.PARQUET, writers, files, table.io(), FILE_BYTES);
      PartitionData partition = new PartitionData(table.spec().partitionType());
      partition.set(0, bucket);
      this.delta =
          new BaseEqualityDeltaWriter(partition, SCHEMA, KEY) {
            // Only the key is read from these, and a long needs no conversion.
            @Override
            protected StructLike asStructLike(Record row) {
              return row;
            }

            @Override
            protected StructLike asStructLikeKey(Record key) {
              return key;
            }
          };
    }

    WriteResult writeAll(List<Change> changes) {
      try {
        for (Change change : changes) {
          if (change.kind() != OrderStream.Kind.INSERT) {
            delta.deleteKey(change.key());
          }
          if (change.kind() != OrderStream.Kind.DELETE) {
            write(change.row());
          }
        }
        return complete();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void write(Record row) throws IOException {
      delta.write(row);
    }

    @Override
    public void close() throws IOException {
      delta.close();
      super.close();
    }
  }
}
