package dev.tarn.lake.parquet;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import dev.tarn.lake.io.ByteSink;
import dev.tarn.lake.rows.Cells;
import java.io.IOException;
import java.util.List;
import java.util.zip.CRC32;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;

/** Encodes column chunks, each as one data page with a dictionary page if that pays. */
final class ChunkEncoder implements AutoCloseable {
  // Few readers verify Parquet's page checksum, but every one verifies that of zstd.
  private final ZstdCompressCtx zstd = new ZstdCompressCtx().setLevel(1).setChecksum(true);
  private final ByteSink page = new ByteSink();
  private final ByteSink compressed = new ByteSink();
  private final ByteSink chunk = new ByteSink();

  /** Encodes a chunk, whose bytes are good until the next call. */
  EncodedChunk encode(ParquetColumn column, ColumnMetrics metrics, Cells cells, int[] rows)
      throws IOException {
    Shredded shredded = new Shredded(column, cells, rows);
    Cells leaves = shredded.leaves();
    int[] values = shredded.values();
    Dictionary dictionary = Dictionary.of(leaves, values);
    Encoding encoding = dictionary == null ? Encoding.PLAIN : Encoding.PLAIN_DICTIONARY;
    ColumnMetaData metadata =
        new ColumnMetaData()
            .setType(column.leaf().getType())
            .setEncodings(List.of(Encoding.RLE, encoding))
            .setCodec(CompressionCodec.ZSTD)
            .setNum_values(shredded.levelCount());
    chunk.resize(0);
    long plainBytes = 0;
    if (dictionary != null) {
      metadata.setDictionary_page_offset(0);
      Encodings.writePlain(page, column.leaf(), leaves, dictionary.entries());
      plainBytes +=
          endPage(
              new PageHeader()
                  .setType(PageType.DICTIONARY_PAGE)
                  .setDictionary_page_header(
                      new DictionaryPageHeader(dictionary.entries().length, encoding)));
    }
    metadata.setData_page_offset(chunk.size());
    shredded.writeLevels(page);
    if (dictionary == null) {
      Encodings.writePlain(page, column.leaf(), leaves, values);
    } else {
      int width = Encodings.bitWidth(dictionary.entries().length - 1);
      page.write(width);
      Encodings.writePacked(page, dictionary.codes(), values.length, width);
    }
    plainBytes +=
        endPage(
            new PageHeader()
                .setType(PageType.DATA_PAGE)
                .setData_page_header(
                    new DataPageHeader(
                        shredded.levelCount(), encoding, Encoding.RLE, Encoding.RLE)));
    if (column.maxRepetition() == 0) {
      int[] distinct = dictionary == null ? values : dictionary.entries();
      metadata.setStatistics(metrics.add(leaves, values, distinct, rows.length - values.length));
    }
    metadata.setTotal_uncompressed_size(plainBytes).setTotal_compressed_size(chunk.size());
    return new EncodedChunk(metadata, chunk.array());
  }

  /** Moves the page into the chunk, and returns its size with its header, before compression. */
  private long endPage(PageHeader header) throws IOException {
    compressed.reserve(Math.toIntExact(Zstd.compressBound(page.size())));
    byte[] target = compressed.array();
    int length = zstd.compressByteArray(target, 0, target.length, page.array(), 0, page.size());
    CRC32 checksum = new CRC32();
    checksum.update(target, 0, length);
    int start = chunk.size();
    Util.writePageHeader(
        header
            .setUncompressed_page_size(page.size())
            .setCompressed_page_size(length)
            .setCrc((int) checksum.getValue()),
        chunk);
    long plainBytes = (long) chunk.size() - start + page.size();
    chunk.write(target, 0, length);
    page.resize(0);
    return plainBytes;
  }

  @Override
  public void close() {
    zstd.close();
  }
}
