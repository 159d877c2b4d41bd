package dev.tarn.lake.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Table;
import dev.tarn.core.table.Column;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Vectors;
import dev.tarn.lake.io.ByteSink;
import dev.tarn.lake.rows.Rows;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

/**
 * Whatever happens to a segment's bytes, reading it gives the commits or says that it is damaged.
 */
class LogFuzzTest {
  private static final int ROUNDS = Integer.getInteger("fuzz.logs", 400);
  private static final int HEADER = 20;
  private static final List<Column> COLUMNS =
      List.of(
          Column.required(1, "id", DataType.BIGINT),
          Column.optional(2, "text", DataType.STRING),
          Column.optional(3, "tags", DataType.listOf(DataType.STRING)),
          Column.optional(4, "amount", DataType.decimal(20, 2)),
          Column.optional(5, "flag", DataType.BOOLEAN));

  private final Random random = new Random(Long.getLong("fuzz.seed", 1));
  private final List<Integer> ends = new ArrayList<>();
  private Path path;
  private byte[] whole;

  @BeforeEach
  void writeSegment(@TempDir Path folder) throws IOException {
    path = folder.resolve("0.log");
    LogSegment segment = new LogSegment(path);
    try (LogAppender appender = new LogAppender(path)) {
      for (long version = 1; version <= 3; version++) {
        Rows rows = Rows.create(COLUMNS);
        for (int row = 0; row < 4; row++) {
          rows.cells().get(0).add(version * 10 + row);
          rows.cells().get(1).add(row == 0 ? null : "é".repeat(row));
          rows.cells().get(2).add(Collections.nCopies(row, "tag"));
          rows.cells().get(3).add(BigDecimal.valueOf(row, 2));
          rows.cells().get(4).add(row % 2 == 0);
        }
        LogRecord record =
            new LogRecord(
                new Table.VersionInfo(version, Instant.EPOCH, "test"),
                Map.of("position", "" + version),
                Map.of("file", RoaringBitmap.bitmapOf((int) version, 70_000)),
                version == 1 ? new RoaringBitmap() : RoaringBitmap.bitmapOf((int) version),
                rows,
                rows.project(COLUMNS.subList(0, 1)));
        long end = appender.append(segment.readLatest(), record);
        appender.sync(end);
        ends.add((int) end);
      }
    }
    whole = Files.readAllBytes(path);
  }

  @Test
  void anyDamageToSyncedCommitsIsReported() throws IOException {
    for (int round = 0; round < ROUNDS; round++) {
      byte[] bytes = damage(whole, 0);
      boolean intact =
          Arrays.mismatch(bytes, whole) == -1 || Arrays.mismatch(bytes, whole) == whole.length;

      assertThat(read(bytes).map(tail -> tail.last().version()))
          .as("round %d", round)
          .isEqualTo(intact ? Optional.of(3L) : Optional.empty());
    }
    Files.delete(path);
    assertThatThrownBy(new LogSegment(path)::readLatest)
        .hasMessageContaining("0.log is damaged at byte 0");
  }

  @Test
  void withoutTheMarkOnlyTheLastCommitCanPassForTorn() throws IOException {
    Files.delete(SyncMark.path(path));
    for (int at = 0; at < whole.length; at++) {
      byte[] bytes = whole.clone();
      bytes[at] ^= (byte) (1 << random.nextInt(8));

      assertThat(read(bytes).map(tail -> tail.last().version()))
          .as("byte %d", at)
          .isEqualTo(at < ends.get(1) ? Optional.empty() : Optional.of(2L));
    }
  }

  @Test
  void aRepeatedCommitIsReported() throws IOException {
    byte[] bytes = Arrays.copyOf(whole, whole.length + ends.get(2) - ends.get(1));
    System.arraycopy(whole, ends.get(1), bytes, whole.length, bytes.length - whole.length);

    assertThat(read(bytes)).isEmpty();
  }

  @Test
  void nonsenseUnderARightChecksumFailsCleanlyAndInLittleMemory() throws IOException {
    Files.delete(SyncMark.path(path));
    int headerEnd = HEADER + ByteBuffer.wrap(whole).order(ByteOrder.LITTLE_ENDIAN).getInt(8);
    com.sun.management.ThreadMXBean threads =
        (com.sun.management.ThreadMXBean) java.lang.management.ManagementFactory.getThreadMXBean();
    long arrowBytes = Vectors.allocator().getAllocatedMemory();
    int refused = 0;
    for (int round = 0; round < 4 * ROUNDS; round++) {
      ByteSink sink = new ByteSink();
      boolean inHeader = round % 8 == 0;
      for (byte[] content :
          List.of(
              Arrays.copyOfRange(whole, HEADER, headerEnd),
              Arrays.copyOfRange(whole, headerEnd + HEADER, ends.get(0)))) {
        byte[] written = inHeader == (sink.size() == 0) ? damage(content, 1) : content;
        Frames.write(sink, 0, out -> out.write(written));
      }
      long before = threads.getCurrentThreadAllocatedBytes();
      Optional<LogTail> tail = read(Arrays.copyOf(sink.array(), sink.size()));
      tail.ifPresent(
          found ->
              found
                  .live()
                  .forEach((int row) -> found.rows().cells().forEach(cells -> cells.get(row))));
      refused += tail.isEmpty() ? 1 : 0;

      assertThat(threads.getCurrentThreadAllocatedBytes() - before)
          .as("round %d", round)
          .isLessThan(32 << 20);
    }
    assertThat(refused).isBetween(ROUNDS, 4 * ROUNDS - 1);
    assertThat(Vectors.allocator().getAllocatedMemory()).isEqualTo(arrowBytes);
  }

  /** Empty if the segment is refused. */
  private Optional<LogTail> read(byte[] bytes) throws IOException {
    // Some file systems flush a file that is emptied and written again.
    Files.deleteIfExists(path);
    Files.write(path, bytes);
    try {
      return Optional.of(new LogSegment(path).readLatest());
    } catch (TarnException e) {
      assertThat(e.code()).isIn(ErrorCode.DATA_DAMAGED, ErrorCode.UNSUPPORTED_FORMAT);
      assertThat(e).hasMessageContaining(path.toString());
      return Optional.empty();
    }
  }

  private byte[] damage(byte[] original, int keep) {
    byte[] bytes = original.clone();
    int at = keep + random.nextInt(bytes.length - keep);
    int end = Math.min(bytes.length, at + 1 + random.nextInt(8));
    switch (random.nextInt(6)) {
      case 0 -> bytes = Arrays.copyOf(bytes, at);
      case 1 -> bytes = Arrays.copyOf(bytes, bytes.length + at);
      case 2 ->
          Arrays.fill(
              bytes, at, end, (byte) List.of(0, 0x7f, 0xff).get(random.nextInt(3)).intValue());
      case 3 ->
          System.arraycopy(original, random.nextInt(original.length - 8), bytes, at, end - at);
      default -> bytes[at] ^= (byte) (1 << random.nextInt(8));
    }
    return bytes;
  }
}
