package dev.tarn.lake;

import dev.tarn.core.table.DefinitionRules;
import dev.tarn.core.table.LogColumns;
import dev.tarn.core.table.TableName;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types.NestedField;

/** Iceberg's own catalog, reader and writer on a test's table. Nothing of Tarn's is involved. */
final class OtherEngine implements AutoCloseable {
  private static final Configuration HADOOP = new Configuration(false);

  static {
    // Hadoop's default file system keeps checksum files, and starts a process for each chmod.
    HADOOP.set("fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem");
  }

  final Table table;

  private final JdbcCatalog catalog = new JdbcCatalog();

  OtherEngine(TestWarehouse warehouse) {
    this(warehouse.root, TableName.of("t"));
  }

  OtherEngine(Path root, TableName name) {
    catalog.setConf(HADOOP);
    catalog.initialize(
        "tarn",
        Map.of("uri", "jdbc:sqlite:" + root.resolve("catalog.db"), "warehouse", root.toString()));
    this.table = catalog.loadTable(TableIdentifier.of(name.schema(), name.name()));
  }

  /** The user's columns of every row, as Tarn's values. */
  List<List<Object>> rows() {
    return rows(Expressions.alwaysTrue());
  }

  List<List<Object>> rows(Expression filter) {
    List<String> names =
        table.schema().columns().stream()
            .map(NestedField::name)
            .filter(
                name ->
                    !name.startsWith(DefinitionRules.LAYOUT_PREFIX)
                        && !LogColumns.NAMES.contains(name))
            .toList();
    List<List<Object>> rows = new ArrayList<>();
    try (CloseableIterable<Record> records = IcebergGenerics.read(table).where(filter).build()) {
      records.forEach(
          record -> rows.add(names.stream().map(name -> value(record.getField(name))).toList()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }

  /** Writes a data file, in the partition of its first row. Hidden columns are left null. */
  DataFile write(List<List<Object>> rows) throws IOException {
    List<Record> records = new ArrayList<>();
    for (List<Object> row : rows) {
      Record record = GenericRecord.create(table.schema());
      IntStream.range(0, row.size()).forEach(i -> record.set(i, row.get(i)));
      records.add(record);
    }
    PartitionKey partition = new PartitionKey(table.spec(), table.schema());
    partition.partition(new InternalRecordWrapper(table.schema().asStruct()).wrap(records.get(0)));
    DataWriter<Record> writer =
        Parquet.writeData(
                org.apache.iceberg.Files.localOutput(
                    table.location() + "/data/" + UUID.randomUUID() + ".parquet"))
            .forTable(table)
            .withPartition(partition)
            .createWriterFunc(GenericParquetWriter::create)
            .build();
    try (writer) {
      records.forEach(writer::write);
    }
    return writer.toDataFile();
  }

  private static Object value(Object value) {
    if (value instanceof List<?> items) {
      return items.stream().map(OtherEngine::value).toList();
    } else if (value instanceof LocalDate date) {
      return (int) date.toEpochDay();
    } else if (value instanceof LocalTime time) {
      return time.toNanoOfDay() / 1000;
    } else if (value instanceof LocalDateTime time) {
      return value(time.atOffset(ZoneOffset.UTC));
    } else if (value instanceof OffsetDateTime time) {
      return ChronoUnit.MICROS.between(Instant.EPOCH, time.toInstant());
    }
    return value;
  }

  @Override
  public void close() {
    catalog.close();
  }
}
