package dev.tarn.kudu.write;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.kudu.value.Key;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The keys that a writer has sent since its last commit. A file is a header, then for each flush an
 * intent and a verdict. Each record is its length, its CRC32C and its content, and the first that
 * is cut short or damaged ends the file.
 */
final class Journal implements AutoCloseable {
  private static final int FORMAT = 1;
  private static final int FRAME_BYTES = 2 * Integer.BYTES;

  private final Path path;
  private final FileChannel file;
  private boolean durable;

  /**
   * @param base the latest commit, so that a journal which outlives its own is not undone
   * @param since a moment before the first write
   */
  record Header(String kuduId, long base, long since) {}

  /**
   * One flush.
   *
   * @param until a moment by which Kudu has applied it, if it ever does
   * @param columnIds the columns that any of its operations sets
   * @param strict the operations that would not do the same a second time
   * @param whole those that add or remove a row, whatever columns they set
   */
  record Intent(long until, BitSet columnIds, BitSet strict, BitSet whole, List<Key> keys) {}

  Journal(Path path, Header header) throws IOException {
    this.path = path;
    this.file =
        FileChannel.open(
            path,
            StandardOpenOption.CREATE,
            StandardOpenOption.WRITE,
            StandardOpenOption.TRUNCATE_EXISTING);
    append(
        List.of(
            numbers(FORMAT, header.base(), header.since()),
            header.kuduId().getBytes(StandardCharsets.UTF_8)));
  }

  /**
   * Recovery takes back only strict operations, so from the first of those on, an intent is on disk
   * when this returns. A verdict need not be: without one, all of its flush counts as applied.
   */
  void intend(Intent intent) throws IOException {
    List<byte[]> fields = new ArrayList<>(intent.keys().size() + 4);
    fields.add(numbers(intent.until()));
    Stream.of(intent.columnIds(), intent.strict(), intent.whole())
        .forEach(bits -> fields.add(bits.toByteArray()));
    intent.keys().forEach(key -> fields.add(key.bytes()));
    append(fields);
    if (durable || !intent.strict().isEmpty()) {
      sync();
    }
  }

  void conclude(BitSet unapplied) throws IOException {
    append(List.of(unapplied.toByteArray()));
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  /** Empty if the writer ended before it had sent anything. */
  static Optional<Header> header(Path path) throws IOException {
    try (FileChannel file = FileChannel.open(path)) {
      List<byte[]> fields = read(file);
      if (fields.isEmpty()) {
        return Optional.empty();
      }
      ByteBuffer numbers = ByteBuffer.wrap(fields.get(0));
      long format = numbers.getLong();
      if (format != FORMAT) {
        throw new TarnException(
            ErrorCode.UNSUPPORTED_FORMAT,
            "%s is in format %d, and this release reads format %d: write to the table with a newer Tarn",
            path,
            format,
            FORMAT);
      }
      return Optional.of(
          new Header(
              new String(fields.get(1), StandardCharsets.UTF_8),
              numbers.getLong(),
              numbers.getLong()));
    }
  }

  /** Shows each flush with its unapplied operations, which for one without a verdict are none. */
  static void replay(Path path, BiConsumer<Intent, BitSet> flushes) throws IOException {
    try (FileChannel file = FileChannel.open(path)) {
      boolean whole = !read(file).isEmpty();
      while (whole) {
        List<byte[]> fields = read(file);
        if (fields.isEmpty()) {
          return;
        }
        List<byte[]> verdict = read(file);
        whole = !verdict.isEmpty();
        flushes.accept(
            new Intent(
                ByteBuffer.wrap(fields.get(0)).getLong(),
                BitSet.valueOf(fields.get(1)),
                BitSet.valueOf(fields.get(2)),
                BitSet.valueOf(fields.get(3)),
                fields.stream().skip(4).map(Key::new).toList()),
            whole ? BitSet.valueOf(verdict.get(0)) : new BitSet());
      }
    }
  }

  private void sync() throws IOException {
    file.force(false);
    if (!durable) {
      Path folder = requireNonNull(path.toAbsolutePath().getParent());
      // The folder itself may be as new as the file.
      for (Path holder : List.of(folder, requireNonNull(folder.getParent()))) {
        try (FileChannel names = FileChannel.open(holder)) {
          names.force(true);
        }
      }
      durable = true;
    }
  }

  private void append(List<byte[]> fields) throws IOException {
    int length = 0;
    for (byte[] field : fields) {
      length += Integer.BYTES + field.length;
    }
    ByteBuffer record = ByteBuffer.allocate(FRAME_BYTES + length).position(FRAME_BYTES);
    for (byte[] field : fields) {
      record.putInt(field.length).put(field);
    }
    record.putInt(0, length).putInt(Integer.BYTES, checksum(record.slice(FRAME_BYTES, length)));
    for (record.flip(); record.hasRemaining(); ) {
      file.write(record);
    }
  }

  /** The next record's fields; none at the end. */
  private static List<byte[]> read(FileChannel file) throws IOException {
    ByteBuffer frame = read(file, FRAME_BYTES);
    ByteBuffer content = frame == null ? null : read(file, frame.getInt());
    List<byte[]> fields = new ArrayList<>();
    if (frame != null && content != null && checksum(content.duplicate()) == frame.getInt()) {
      while (content.hasRemaining()) {
        byte[] field = new byte[content.getInt()];
        content.get(field);
        fields.add(field);
      }
    }
    return fields;
  }

  private static @Nullable ByteBuffer read(FileChannel file, int length) throws IOException {
    if (length < 0 || length > file.size() - file.position()) {
      return null;
    }
    ByteBuffer bytes = ByteBuffer.allocate(length);
    while (bytes.hasRemaining()) {
      if (file.read(bytes) < 0) {
        return null;
      }
    }
    return bytes.flip();
  }

  private static byte[] numbers(long... values) {
    ByteBuffer bytes = ByteBuffer.allocate(values.length * Long.BYTES);
    bytes.asLongBuffer().put(values);
    return bytes.array();
  }

  private static int checksum(ByteBuffer content) {
    CRC32C crc = new CRC32C();
    crc.update(content);
    return (int) crc.getValue();
  }
}
