package dev.tarn.lake.parquet;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdDecompressCtx;
import dev.tarn.lake.io.ByteSink;
import dev.tarn.lake.rows.Cells;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;

/** Takes some rows out of a chunk that {@link ChunkEncoder} made of a column that is no list. */
final class ChunkDecoder implements AutoCloseable {
  private static final int NULL = PlainValues.NULL;

  private final ZstdDecompressCtx zstd = new ZstdDecompressCtx();
  private final ByteSink dictionaryPage = new ByteSink();
  private final ByteSink dataPage = new ByteSink();

  /** Adds the cells of some rows, given in ascending order, of a chunk of {@code rowCount}. */
  void decode(ParquetColumn column, byte[] chunk, int rowCount, int[] rows, Cells target)
      throws IOException {
    ByteArrayInputStream in = new ByteArrayInputStream(chunk);
    PageHeader header = Util.readPageHeader(in);
    PlainValues dictionary = null;
    if (header.getType() == PageType.DICTIONARY_PAGE) {
      int entries = header.getDictionary_page_header().getNum_values();
      ByteBuffer page = decompress(header, chunk, in, dictionaryPage);
      require(entries <= (long) Byte.SIZE * page.limit());
      dictionary = new PlainValues(column.leaf(), page, entries);
      header = Util.readPageHeader(in);
    }
    require(
        header.getType() == PageType.DATA_PAGE
            && header.getData_page_header().getNum_values() == rowCount);
    ByteBuffer page = decompress(header, chunk, in, dataPage);
    int[] indexes = column.isOptional(0) ? skipNulls(page, rows) : rows.clone();
    PlainValues values;
    if (dictionary == null) {
      values = new PlainValues(column.leaf(), page, countUpToLast(indexes));
    } else {
      values = dictionary;
      replaceWithCodes(page, indexes);
    }
    values.copy(indexes, target);
  }

  private static int countUpToLast(int[] ascending) {
    for (int i = ascending.length - 1; i >= 0; i--) {
      if (ascending[i] != NULL) {
        return ascending[i] + 1;
      }
    }
    return 0;
  }

  /** Reads the definition levels, and returns each row's index among the values. */
  private static int[] skipNulls(ByteBuffer page, int[] rows) throws IOException {
    int end = page.getInt() + Integer.BYTES;
    int[] indexes = rows.clone();
    if (isPackedRun(page)) {
      int counted = 0;
      int before = 0;
      for (int i = 0; i < rows.length; i++) {
        for (; counted < rows[i] / Byte.SIZE; counted++) {
          before += Integer.bitCount(page.get(page.position() + counted) & 0xff);
        }
        int present = page.get(page.position() + counted);
        int bit = 1 << (rows[i] % Byte.SIZE);
        indexes[i] = (present & bit) == 0 ? NULL : before + Integer.bitCount(present & (bit - 1));
      }
    } else {
      require(page.get() == 1 && page.position() == end);
    }
    page.position(end);
    return indexes;
  }

  private static void replaceWithCodes(ByteBuffer page, int[] indexes) throws IOException {
    int width = page.get();
    require(isPackedRun(page));
    for (int i = 0; i < indexes.length; i++) {
      if (indexes[i] != NULL) {
        int bit = indexes[i] * width;
        long bits = page.getLong(page.position() + bit / Byte.SIZE) >>> (bit % Byte.SIZE);
        indexes[i] = (int) (bits & ((1L << width) - 1));
      }
    }
  }

  /** Reads the header of a run, a varint whose lowest bit tells its kind. */
  private static boolean isPackedRun(ByteBuffer page) {
    byte part = page.get();
    boolean isPacked = (part & 1) == 1;
    while (part < 0) {
      part = page.get();
    }
    return isPacked;
  }

  /** zstd verifies its checksum. The page is padded, so that a long can be read at any byte. */
  private ByteBuffer decompress(
      PageHeader header, byte[] chunk, ByteArrayInputStream in, ByteSink page) throws IOException {
    int start = chunk.length - in.available();
    int length = header.getCompressed_page_size();
    int size = header.getUncompressed_page_size();
    require(in.skip(length) == length && Zstd.getFrameContentSize(chunk, start, length) == size);
    page.reserve(size + Long.BYTES);
    require(zstd.decompressByteArray(page.array(), 0, size, chunk, start, length) == size);
    return ByteBuffer.wrap(page.array(), 0, size + Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static void require(boolean holds) throws IOException {
    if (!holds) {
      throw new IOException("The chunk is not as Tarn writes them");
    }
  }

  @Override
  public void close() {
    zstd.close();
  }
}
