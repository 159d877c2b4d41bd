package dev.tarn.lake.commit;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Column;
import dev.tarn.core.type.DataType;
import dev.tarn.lake.definition.TableShape;
import dev.tarn.lake.index.Address;
import dev.tarn.lake.index.Keys;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.io.Workers;
import dev.tarn.lake.layout.Layout;
import dev.tarn.lake.layout.Partition;
import dev.tarn.lake.parquet.ParquetWriter;
import dev.tarn.lake.parquet.RowPicker;
import dev.tarn.lake.rows.Cells;
import dev.tarn.lake.rows.Rows;
import dev.tarn.lake.state.Base;
import dev.tarn.lake.state.DataEntry;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Writes rows to one new data file for each partition that they fall in. */
public final class DataWriter {
  private final TableFolder folder;
  private final TableShape shape;
  private final Layout layout;
  private final Map<Partition, OpenFile> files = new LinkedHashMap<>();

  public DataWriter(TableFolder folder, TableShape shape, Layout layout) {
    this.folder = folder;
    this.shape = shape;
    this.layout = layout;
  }

  public DataWriter(Base base) {
    this(base.head().folder(), base.shape(), base.layout());
  }

  /** Writes some of the rows that lie at one place, and finishes. */
  public List<NewFile> writeAll(Rows rows, int[] positions, int place) {
    try {
      write(rows, positions, row -> Address.of(place, row));
      return finish();
    } catch (RuntimeException e) {
      try {
        discard();
      } catch (TarnException alsoFailed) {
        e.addSuppressed(alsoFailed);
      }
      throw e;
    }
  }

  /** Adds rows, which have the table's stored columns. Partitions are written side by side. */
  public void write(Rows rows, int[] positions, IntToLongFunction origin) {
    Map<Partition, int[]> partitions = layout.divide(rows, positions);
    Keys keys = shape.hasKey() ? Keys.of(rows.project(shape.key()), 0) : null;
    partitions.keySet().forEach(partition -> files.computeIfAbsent(partition, OpenFile::new));
    Workers.forEach(
        List.copyOf(partitions.entrySet()),
        partition ->
            requireNonNull(files.get(partition.getKey()))
                .write(rows, cluster(rows, partition.getValue()), origin, keys));
  }

  /**
   * Adds every row of a file without decoding it, if that gives as good a file.
   *
   * @param place what the file is called in the rows' origins
   * @return false if nothing was added
   */
  public boolean copy(DataEntry source, int place) {
    RowPicker whole =
        picker(source, shape.stored())
            .filter(ParquetWriter::canCopy)
            .filter(unused -> layout.vouchesFor(source.partition(), source.location()))
            .filter(unused -> clusterColumns(shape).isEmpty())
            .orElse(null);
    RowPicker keyPicker = whole == null ? null : picker(source, shape.key()).orElse(null);
    if (whole == null || keyPicker == null) {
      return false;
    }
    int[] positions = IntStream.range(0, Math.toIntExact(source.rows())).toArray();
    Keys keys = null;
    if (shape.hasKey()) {
      Rows key = Rows.create(shape.key());
      keyPicker.pick(positions, key);
      keys = Keys.of(key, 0);
    }
    OpenFile file = files.computeIfAbsent(source.partition(), OpenFile::new);
    file.parquet.copy(whole, shape.stored());
    file.trace(positions, row -> Address.of(place, row), keys);
    return true;
  }

  private Optional<RowPicker> picker(DataEntry source, List<Column> columns) {
    return RowPicker.open(source.without(new RoaringBitmap()), shape.fields(columns));
  }

  /** The columns by which the rows of a file are ordered. */
  public static List<Column> clusterColumns(TableShape shape) {
    return shape.rangeColumns().stream()
        .filter(c -> c.type().kind() != DataType.Kind.LIST)
        .toList();
  }

  private int[] cluster(Rows rows, int[] positions) {
    List<Cells> columns = rows.project(clusterColumns(shape)).cells();
    if (columns.isEmpty()) {
      return positions;
    }
    Comparator<Integer> order =
        (left, right) -> {
          for (Cells column : columns) {
            int result =
                column.isNull(left) || column.isNull(right)
                    ? Boolean.compare(column.isNull(left), column.isNull(right))
                    : column.compare(left, right);
            if (result != 0) {
              return result;
            }
          }
          return 0;
        };
    return Arrays.stream(positions).boxed().sorted(order).mapToInt(Integer::intValue).toArray();
  }

  /** Ends and syncs the files. */
  public List<NewFile> finish() {
    Workers.forEach(List.copyOf(files.values()), OpenFile::finish);
    return files.values().stream().map(OpenFile::describe).toList();
  }

  /** Removes the files, finished or not. */
  public void discard() {
    folder.deleteFiles(files.values().stream().map(file -> file.location).toList());
  }

  private final class OpenFile {
    private final Partition partition;
    private final String location = folder.newDataLocation(".parquet");
    private final ParquetWriter parquet;
    private long[] origins = new long[0];
    private long[] hashes = new long[0];

    OpenFile(Partition partition) {
      this.partition = partition;
      this.parquet = new ParquetWriter(folder.resolve(location), shape.storedFields());
    }

    void finish() {
      parquet.finish();
      folder.keep(location);
    }

    void write(Rows rows, int[] positions, IntToLongFunction origin, @Nullable Keys keys) {
      parquet.write(rows, positions);
      trace(positions, origin, keys);
    }

    void trace(int[] positions, IntToLongFunction origin, @Nullable Keys keys) {
      origins = extend(origins, positions, origin);
      if (keys != null) {
        hashes = extend(hashes, positions, keys::hash);
      }
    }

    NewFile describe() {
      DataFile file =
          DataFiles.builder(layout.spec())
              .withPath(location)
              .withFormat(FileFormat.PARQUET)
              .withPartition(partition.toStruct(layout.spec()))
              .withFileSizeInBytes(parquet.length())
              .withMetrics(parquet.metrics())
              .withSplitOffsets(parquet.splitOffsets())
              .build();
      return new NewFile(DataEntry.of(folder, file, partition), origins, hashes);
    }
  }

  private static long[] extend(long[] values, int[] positions, IntToLongFunction valueAt) {
    long[] longer = Arrays.copyOf(values, values.length + positions.length);
    for (int i = 0; i < positions.length; i++) {
      longer[values.length + i] = valueAt.applyAsLong(positions[i]);
    }
    return longer;
  }
}
