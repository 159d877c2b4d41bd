package dev.tarn.lake.parquet;

import dev.tarn.core.table.Column;
import dev.tarn.lake.rows.Rows;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;

/**
 * Reads scattered rows of the files that {@link ParquetWriter} wrote. A query would decode every
 * value of the row groups that they lie in; this only decompresses them.
 */
public final class RowPicker {
  private static final String WRITER = "tarn version 1";
  private static final int TRAILER_BYTES = 8;

  // Each core holds a chunk on the heap.
  private static final int MAX_CHUNK_BYTES = 8 << 20;

  private RowPicker() {}

  /**
   * The rows at some ascending positions. It is empty if they are left to a general reader: for
   * another engine's file, a list, a column that was added or widened since, or very wide values.
   * The same goes for damage, which that reader reports.
   *
   * @param fields the columns in Iceberg's terms, in the same order
   */
  public static Optional<Rows> pick(
      Path path, List<Column> columns, List<NestedField> fields, int[] positions) {
    List<ParquetColumn> stored = fields.stream().map(ParquetColumn::of).toList();
    if (stored.stream().anyMatch(column -> column.maxRepetition() > 0)) {
      return Optional.empty();
    }
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r");
        ChunkDecoder decoder = new ChunkDecoder()) {
      FileMetaData footer = footer(file);
      int[] chunks = stored.stream().mapToInt(column -> chunkOf(column, footer)).toArray();
      if (!WRITER.equals(footer.getCreated_by())
          || Arrays.stream(chunks).anyMatch(chunk -> chunk < 0)) {
        return Optional.empty();
      }
      Rows rows = Rows.create(columns);
      int first = 0;
      for (RowGroup group : footer.getRow_groups()) {
        int count = Math.toIntExact(group.getNum_rows());
        int[] inGroup = within(positions, first, count);
        for (int i = 0; i < chunks.length && inGroup.length > 0; i++) {
          ColumnMetaData chunk = group.getColumns().get(chunks[i]).getMeta_data();
          if (chunk.getTotal_uncompressed_size() > MAX_CHUNK_BYTES) {
            return Optional.empty();
          }
          decoder.decode(stored.get(i), read(file, chunk), count, inGroup, rows.cells().get(i));
        }
        first += count;
      }
      return first == footer.getNum_rows() && rows.size() == positions.length
          ? Optional.of(rows)
          : Optional.empty();
    } catch (IOException | RuntimeException damaged) {
      return Optional.empty();
    }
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
  private static int[] within(int[] positions, int first, int count) {
    return Arrays.stream(
            positions, countBelow(positions, first), countBelow(positions, first + count))
        .map(position -> position - first)
        .toArray();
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
