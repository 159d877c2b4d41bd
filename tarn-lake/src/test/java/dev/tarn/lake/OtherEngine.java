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
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFile;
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
    this(root, catalog -> catalog.loadTable(TableIdentifier.of(name.schema(), name.name())));
  }

  /** Creates a table of its own. */
  OtherEngine(Path root, TableIdentifier name, Schema schema, PartitionSpec spec, int format) {
    this(
        root,
        catalog ->
            catalog.createTable(
                name, schema, spec, Map.of("format-version", Integer.toString(format))));
  }

  private OtherEngine(Path root, Function<JdbcCatalog, Table> open) {
    catalog.setConf(HADOOP);
    catalog.initialize(
        "tarn",
        Map.of("uri", "jdbc:sqlite:" + root.resolve("catalog.db"), "warehouse", root.toString()));
    this.table = open.apply(catalog);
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
    return write(rows, table.schema());
  }

  /** Writes just some of the table's columns. */
  DataFile write(List<List<Object>> rows, Schema stored) throws IOException {
    DataWriter<Record> writer =
        Parquet.writeData(newFile())
            .forTable(table)
            .schema(stored)
            .withPartition(partition(rows.get(0)))
            .createWriterFunc(GenericParquetWriter::create)
            .build();
    try (writer) {
      rows.forEach(row -> writer.write(record(row, stored)));
    }
    return writer.toDataFile();
  }

  /** Writes equality deletes from whole rows, in the partition of the first. */
  DeleteFile deleteEqual(List<List<Object>> rows, String... columns) throws IOException {
    Schema compared = table.schema().select(columns);
    EqualityDeleteWriter<Record> writer =
        Parquet.writeDeletes(newFile())
            .forTable(table)
            .rowSchema(compared)
            .equalityFieldIds(compared.columns().stream().map(NestedField::fieldId).toList())
            .withPartition(partition(rows.get(0)))
            .createWriterFunc(GenericParquetWriter::create)
            .buildEqualityWriter();
    try (writer) {
      rows.forEach(row -> writer.write(record(row, compared)));
    }
    return writer.toDeleteFile();
  }

  DeleteFile deletePosition(DataFile file, long position) throws IOException {
    PositionDeleteWriter<Record> writer =
        Parquet.writeDeletes(newFile())
            .withSpec(table.spec())
            .withPartition(file.partition())
            .buildPositionWriter();
    try (writer) {
      writer.write(PositionDelete.<Record>create().set(file.location(), position));
    }
    return writer.toDeleteFile();
  }

  private OutputFile newFile() {
    return org.apache.iceberg.Files.localOutput(
        table.location() + "/data/" + UUID.randomUUID() + ".parquet");
  }

  private Record record(List<Object> row, Schema schema) {
    Record record = GenericRecord.create(schema);
    for (int i = 0; i < row.size(); i++) {
      String name = table.schema().columns().get(i).name();
      if (schema.findField(name) != null) {
        record.setField(name, row.get(i));
      }
    }
    return record;
  }

  private PartitionKey partition(List<Object> row) {
    PartitionKey partition = new PartitionKey(table.spec(), table.schema());
    partition.partition(
        new InternalRecordWrapper(table.schema().asStruct()).wrap(record(row, table.schema())));
    return partition;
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
