package dev.tarn.lake.parquet;

import dev.tarn.core.table.Column;
import dev.tarn.lake.io.ByteSink;
import dev.tarn.lake.io.Disk;
import dev.tarn.lake.rows.Rows;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.Util;

/**
 * Writes a Parquet file a column at a time, where parquet-java goes a value at a time and needs
 * Hadoop. It holds no file open and no rows between calls, so thousands can be in use at once.
 */
public final class ParquetWriter {
  private static final byte[] MAGIC = "PAR1".getBytes(StandardCharsets.US_ASCII);

  // DuckDB's own size. It scans row groups in parallel and skips them by their statistics.
  private static final int GROUP_ROWS = 122_880;
  private static final int MIN_COPIED_ROWS = GROUP_ROWS / 3;

  private final Path path;
  private final List<ParquetColumn> columns;
  private final List<ColumnMetrics> metrics;
  private final List<RowGroup> groups = new ArrayList<>();
  private long rowCount;
  private long length;

  public ParquetWriter(Path path, List<NestedField> fields) {
    this.path = path;
    this.columns = fields.stream().map(ParquetColumn::of).toList();
    this.metrics = columns.stream().map(ColumnMetrics::new).toList();
  }

  /** Adds some rows, whose columns are the file's fields in order, as one row group or more. */
  public void write(Rows rows, int[] positions) {
    try (FileOutputStream file = open();
        ChunkEncoder encoder = new ChunkEncoder()) {
      for (int from = 0; from < positions.length; from += GROUP_ROWS) {
        int[] group =
            Arrays.copyOfRange(positions, from, Math.min(from + GROUP_ROWS, positions.length));
        writeGroup(
            file,
            group.length,
            i -> encoder.encode(columns.get(i), metrics.get(i), rows.cells().get(i), group));
      }
    } catch (IOException e) {
      throw Disk.failure("write", path, e);
    }
  }

  /** Whether a file's row groups would be no better for being encoded again. */
  public static boolean canCopy(RowPicker source) {
    List<RowPicker.Group> groups = source.groups();
    return groups.stream().mapToInt(RowPicker.Group::size).average().orElse(0) >= MIN_COPIED_ROWS
        && groups.stream()
            .flatMap(group -> group.chunks().stream())
            .allMatch(ColumnMetrics::isDescribed);
  }

  /** Adds the row groups of a file that {@link #canCopy}, and was opened for the same fields. */
  public void copy(RowPicker source, List<Column> stored) {
    try (FileOutputStream file = open()) {
      for (RowPicker.Group group : source.groups()) {
        writeGroup(
            file,
            group.size(),
            i -> {
              metrics.get(i).add(group.chunks().get(i), stored.get(i).type());
              return source.chunk(group, i);
            });
      }
    } catch (IOException e) {
      throw Disk.failure("write", path, e);
    }
  }

  private FileOutputStream open() throws IOException {
    Disk.beforeWrite(path);
    if (length == 0) {
      Files.write(path, MAGIC);
      length = MAGIC.length;
    }
    return new FileOutputStream(path.toFile(), true);
  }

  private interface Chunks {
    EncodedChunk of(int column) throws IOException;
  }

  private void writeGroup(FileOutputStream file, int rows, Chunks source) throws IOException {
    long start = length;
    long plainBytes = 0;
    List<ColumnChunk> chunks = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      EncodedChunk chunk = source.of(i);
      chunks.add(new ColumnChunk(0).setMeta_data(chunk.movedTo(length, columns.get(i))));
      file.write(chunk.bytes(), 0, chunk.length());
      length += chunk.length();
      plainBytes += chunk.metadata().getTotal_uncompressed_size();
    }
    groups.add(
        new RowGroup(chunks, plainBytes, rows)
            .setFile_offset(start)
            .setTotal_compressed_size(length - start));
    rowCount += rows;
  }

  /** Ends the file, which has had a {@link #write}, and syncs it. */
  public void finish() {
    List<SchemaElement> schema = new ArrayList<>();
    schema.add(new SchemaElement("table").setNum_children(columns.size()));
    columns.forEach(column -> schema.addAll(column.elements()));
    FileMetaData metadata =
        new FileMetaData(1, schema, rowCount, groups)
            .setCreated_by("tarn version 1")
            .setColumn_orders(
                Collections.nCopies(
                    columns.size(), ColumnOrder.TYPE_ORDER(new TypeDefinedOrder())));
    try (FileOutputStream file = new FileOutputStream(path.toFile(), true)) {
      ByteSink footer = new ByteSink();
      Util.writeFileMetaData(metadata, footer);
      footer.writeInt(footer.size());
      footer.write(MAGIC);
      Disk.beforeWrite(path);
      file.write(footer.array(), 0, footer.size());
      Disk.sync(path, file.getFD());
      length += footer.size();
    } catch (IOException e) {
      throw Disk.failure("write", path, e);
    }
  }

  public long length() {
    return length;
  }

  public long rowCount() {
    return rowCount;
  }

  /** Where the row groups start. */
  public List<Long> splitOffsets() {
    return groups.stream().map(RowGroup::getFile_offset).toList();
  }

  /** Iceberg's statistics for the columns that are not lists. */
  public Metrics metrics() {
    Map<Integer, Long> sizes = new HashMap<>();
    Map<Integer, Long> values = new HashMap<>();
    Map<Integer, Long> nulls = new HashMap<>();
    Map<Integer, Long> nans = new HashMap<>();
    Map<Integer, ByteBuffer> lower = new HashMap<>();
    Map<Integer, ByteBuffer> upper = new HashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i).maxRepetition() > 0) {
        continue;
      }
      int id = columns.get(i).field().fieldId();
      ColumnMetrics column = metrics.get(i);
      for (RowGroup group : groups) {
        sizes.merge(
            id, group.getColumns().get(i).getMeta_data().getTotal_compressed_size(), Long::sum);
      }
      values.put(id, rowCount);
      nulls.put(id, column.nulls());
      switch (columns.get(i).leaf().getType()) {
        case FLOAT, DOUBLE -> nans.put(id, column.nans());
        default -> {}
      }
      lower.computeIfAbsent(id, unused -> column.lowerBound());
      upper.computeIfAbsent(id, unused -> column.upperBound());
    }
    return new Metrics(rowCount, sizes, values, nulls, nans, lower, upper);
  }
}
