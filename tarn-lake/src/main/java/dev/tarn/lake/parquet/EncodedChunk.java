package dev.tarn.lake.parquet;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.zip.CRC32;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;

/** The first {@code getTotal_compressed_size()} of some bytes, as the pages of a column chunk. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record EncodedChunk(ColumnMetaData metadata, byte[] bytes) {
  int length() {
    return Math.toIntExact(metadata.getTotal_compressed_size());
  }

  /** The metadata for these bytes at another position, under the column's present name. */
  ColumnMetaData movedTo(long position, ParquetColumn column) {
    ColumnMetaData moved = metadata.deepCopy().setPath_in_schema(column.path());
    if (!metadata.isSetDictionary_page_offset()) {
      return moved.setData_page_offset(position);
    }
    long dictionaryBytes = metadata.getData_page_offset() - metadata.getDictionary_page_offset();
    return moved
        .setDictionary_page_offset(position)
        .setData_page_offset(position + dictionaryBytes);
  }

  /** A copy must not take damage along, since no backup would hold a sound version of it. */
  void verify(int rowCount) throws IOException {
    ByteArrayInputStream in = new ByteArrayInputStream(bytes, 0, length());
    PageHeader header;
    do {
      header = Util.readPageHeader(in);
      CRC32 checksum = new CRC32();
      checksum.update(bytes, length() - in.available(), header.getCompressed_page_size());
      if ((int) checksum.getValue() != header.getCrc()) {
        throw new IOException("A page does not match its checksum");
      }
      in.skipNBytes(header.getCompressed_page_size());
    } while (in.available() > 0);
    if (!header.isSetData_page_header()
        || header.getData_page_header().getNum_values() != rowCount) {
      throw new IOException("A chunk does not have its row group's rows");
    }
  }
}
