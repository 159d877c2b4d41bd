package dev.tarn.kudu.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.kudu.value.Key;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JournalTest {
  private static final Journal.Header HEADER = new Journal.Header("id", 1, 2);

  @TempDir Path folder;

  @Test
  void whatAPowerCutLeavesAfterAnIntentCountsAsApplied() throws IOException {
    Path file = folder.resolve("journal");
    BitSet first = BitSet.valueOf(new long[] {1});
    Journal.Intent intent =
        new Journal.Intent(3, first, first, first, List.of(new Key(new byte[] {7})));
    int synced;
    try (Journal journal = new Journal(file, HEADER)) {
      journal.intend(intent);
      synced = (int) Files.size(file);
      journal.conclude(first);
    }
    byte[] whole = Files.readAllBytes(file);
    for (int kept = synced; kept < whole.length; kept++) {
      byte[] cut = Arrays.copyOf(whole, kept);
      for (byte[] left : List.of(cut, Arrays.copyOf(cut, whole.length))) {
        Files.write(file, left);
        List<Object> seen = new ArrayList<>();
        Journal.replay(file, (flush, unapplied) -> seen.addAll(List.of(flush, unapplied)));
        assertThat(Journal.header(file)).contains(HEADER);
        assertThat(seen).containsExactly(intent, new BitSet());
      }
    }
  }

  @Test
  void aNewerFormatIsRefusedByItsNumber() throws IOException {
    Path file = folder.resolve("journal");
    new Journal(file, HEADER).close();
    // The frame is a length and a checksum, and the first field has a length of its own.
    ByteBuffer record = ByteBuffer.wrap(Files.readAllBytes(file)).putLong(12, 2);
    CRC32C checksum = new CRC32C();
    checksum.update(record.array(), 8, record.capacity() - 8);
    Files.write(file, record.putInt(4, (int) checksum.getValue()).array());

    assertThatThrownBy(() -> Journal.header(file)).hasMessageContaining("is in format 2");
  }
}
