package dev.tarn.lake.parquet;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.scan.FileOrigin;
import dev.tarn.core.scan.ScanPart.ParquetFile;
import dev.tarn.lake.rows.Rows;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads chosen rows of a file that {@link ParquetWriter} wrote. A query would decode every value of
 * the row groups that they lie in, and copy it twice; this decompresses them and takes what it
 * needs.
 */
public final class RowPicker {
  private static final String WRITER = "tarn version 1";
  private static final int TRAILER_BYTES = 8;
  // Each core holds a chunk on the heap.
  private static final int MAX_CHUNK_BYTES = 8 << 20;

  private final Path path;
  private final List<ParquetColumn> columns;
  private final List<Group> groups;

  /** A row group: its positions, and the chunk of each column. */
  record Group(int start, int end, List<ColumnMetaData> chunks) {
    int size() {
      return end - start;
    }

    /** Its positions that a scan of the file reads. */
    int[] live(ParquetFile file) {
      RoaringBitmap live = RoaringBitmap.bitmapOfRange(start, end);
      live.andNot(file.deleted());
      return live.toArray();
    }
  }

  private RowPicker(Path path, List<ParquetColumn> columns, List<Group> groups) {
    this.path = path;
    this.columns = columns;
    this.groups = groups;
  }

  /**
   * Reads a file's footer. It is empty if the file is left to a general reader: for a remote file,
   * another engine's, a list, a column that was added or widened since, or very wide values. The
   * same goes for a missing file or a damaged footer, which that reader reports.
   */
  public static Optional<RowPicker> open(ParquetFile source, List<NestedField> fields) {
    Path path = source.path();
    List<ParquetColumn> columns = fields.stream().map(ParquetColumn::of).toList();
    if (!source.origin().equals(FileOrigin.LOCAL)
        || columns.stream().anyMatch(column -> column.maxRepetition() > 0)) {
      return Optional.empty();
    }
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
      FileMetaData footer = footer(file);
      int[] chunks = columns.stream().mapToInt(column -> chunkOf(column, footer)).toArray();
      if (!WRITER.equals(footer.getCreated_by())
          || Arrays.stream(chunks).anyMatch(chunk -> chunk < 0)) {
        return Optional.empty();
      }
      List<Group> groups = new ArrayList<>();
      int end = 0;
      for (RowGroup group : footer.getRow_groups()) {
        int start = end;
        end = Math.toIntExact(start + group.getNum_rows());
        groups.add(
            new Group(
                start,
                end,
                Arrays.stream(chunks)
                    .mapToObj(i -> group.getColumns().get(i).getMeta_data())
                    .toList()));
      }
      return end == source.fileRows() && groups.stream().allMatch(RowPicker::isReadable)
          ? Optional.of(new RowPicker(path, columns, groups))
          : Optional.empty();
    } catch (IOException | RuntimeException damaged) {
      return Optional.empty();
    }
  }

  private static boolean isReadable(Group group) {
    return group.start < group.end
        && group.chunks.stream()
            .allMatch(chunk -> chunk.getTotal_uncompressed_size() <= MAX_CHUNK_BYTES);
  }

  List<Group> groups() {
    return groups;
  }

  /** Adds the rows at some ascending positions. After a failure, the target is of no use. */
  public void pick(int[] positions, Rows target) {
    int expected = target.size() + positions.length;
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r");
        ChunkDecoder decoder = new ChunkDecoder()) {
      for (Group group : groups) {
        int[] rows = within(positions, group);
        for (int i = 0; i < columns.size() && rows.length > 0; i++) {
          byte[] chunk = read(file, group.chunks.get(i));
          decoder.decode(columns.get(i), chunk, group.size(), rows, target.cells().get(i));
        }
      }
      if (target.size() != expected) {
        throw new IOException("It has too few rows");
      }
    } catch (IOException | RuntimeException e) {
      throw damaged(e);
    }
  }

  /** One column of a row group, as it is encoded. */
  EncodedChunk chunk(Group group, int column) {
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
      ColumnMetaData metadata = group.chunks.get(column);
      EncodedChunk chunk = new EncodedChunk(metadata, read(file, metadata));
      chunk.verify(group.size());
      return chunk;
    } catch (IOException | RuntimeException e) {
      throw damaged(e);
    }
  }

  private TarnException damaged(Exception cause) {
    return new TarnException(
        ErrorCode.DATA_DAMAGED,
        cause,
        "Data file %s is damaged or unreadable (%s): restore it from a backup",
        path,
        String.valueOf(cause.getMessage()));
  }

  /** The index of the chunks that hold just this type for this field id, or -1. */
  private static int chunkOf(ParquetColumn column, FileMetaData footer) {
    List<SchemaElement> leaves =
        footer.getSchema().stream().filter(SchemaElement::isSetType).toList();
    for (int i = 0; i < leaves.size(); i++) {
      if (leaves.get(i).getField_id() == column.field().fieldId()) {
        SchemaElement renamed = leaves.get(i).deepCopy().setName(column.field().name());
        return renamed.equals(column.leaf()) ? i : -1;
      }
    }
    return -1;
  }

  /** The positions that lie in a row group, counted from its start. */
  private static int[] within(int[] positions, Group group) {
    int[] rows =
        Arrays.copyOfRange(
            positions, countBelow(positions, group.start), countBelow(positions, group.end));
    Arrays.setAll(rows, i -> rows[i] - group.start);
    return rows;
  }

  private static int countBelow(int[] positions, int bound) {
    int found = Arrays.binarySearch(positions, bound);
    return found < 0 ? ~found : found;
  }

  private static FileMetaData footer(RandomAccessFile file) throws IOException {
    long end = file.length() - TRAILER_BYTES;
    file.seek(end);
    int length = Integer.reverseBytes(file.readInt());
    return Util.readFileMetaData(new ByteArrayInputStream(read(file, end - length, length)));
  }

  private static byte[] read(RandomAccessFile file, ColumnMetaData chunk) throws IOException {
    return read(
        file,
        chunk.isSetDictionary_page_offset()
            ? chunk.getDictionary_page_offset()
            : chunk.getData_page_offset(),
        chunk.getTotal_compressed_size());
  }

  private static byte[] read(RandomAccessFile file, long position, long length) throws IOException {
    if (length > 2L * MAX_CHUNK_BYTES) {
      throw new IOException(length + " bytes are too many to hold");
    }
    file.seek(position);
    byte[] bytes = new byte[(int) length];
    file.readFully(bytes);
    return bytes;
  }
}
