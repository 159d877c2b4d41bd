package dev.tarn.lake;

import static dev.tarn.lake.TestWarehouse.assertSameRows;
import static dev.tarn.lake.TestWarehouse.map;
import static dev.tarn.lake.TestWarehouse.numbered;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.change.Operation;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.store.CacheStatistics;
import dev.tarn.core.store.Maintenance;
import dev.tarn.core.store.StoredFile;
import dev.tarn.core.table.Alteration;
import dev.tarn.lake.io.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeletesTest extends StoreTest {
  private static final String GRANULARITY = "write.delete.granularity";

  @ParameterizedTest
  @CsvSource({
    // The property; delete files after two commits; how many of them each data file must read.
    "format-version, 3, 3, 1",
    "write.delete.granularity, FILE, 3, 1",
    "write.delete.granularity, partition, 2, 2"
  })
  void icebergsPlannerSeesEachModeAsMeant(String key, String value, int files, int perDataFile)
      throws IOException {
    List<List<Object>> rows = deleteTwiceFromThreeFiles(key, value);
    warehouse.assertBothRead(rows);
    assertThat(deleteFiles()).hasSize(files);
    assertThat(deleteFiles().stream().mapToLong(StoredFile::recordCount).sum()).isEqualTo(60);
    assertThat(planned()).containsExactly(perDataFile, perDataFile, perDataFile);

    warehouse.maintain(new Maintenance.OptimizeDeletes(null));
    warehouse.assertBothRead(rows);
    assertThat(planned()).containsExactly(1, 1, 1);

    warehouse.maintain(new Maintenance.Optimize());
    warehouse.assertBothRead(rows);
    assertThat(deleteFiles()).isEmpty();

    warehouse.maintain(new Maintenance.Vacuum());
    warehouse.assertBothRead(rows);
    assertThat(Disk.list(warehouse.folder("data")))
        .containsExactly(Path.of(dataFiles().get(0).path()));
  }

  @Test
  void maintenanceMayUseAnotherGranularity() {
    List<List<Object>> rows = deleteTwiceFromThreeFiles("maintenance.delete.granularity", "file");
    assertThat(deleteFiles()).map(StoredFile::referencedDataFile).containsExactly(null, null);
    warehouse.maintain(new Maintenance.OptimizeDeletes(null));
    assertThat(deleteFiles()).map(StoredFile::referencedDataFile).hasSize(3).doesNotContainNull();
    warehouse.maintain(new Maintenance.OptimizeDeletes("Partition"));
    assertThat(deleteFiles()).map(StoredFile::recordCount).containsExactly(60L);
    warehouse.assertBothRead(rows);
  }

  @Test
  void aPartitionsDeleteFileIsReadOnce() {
    List<List<Object>> rows = deleteTwiceFromThreeFiles(GRANULARITY, "partition");
    warehouse.reopen();
    assertSameRows(warehouse.rows(), rows);
    assertSameRows(warehouse.rows(), rows);
    CacheStatistics cache = warehouse.store.caches().get(0);
    assertThat(cache.misses()).isEqualTo(2);
    assertThat(cache.hits()).isGreaterThanOrEqualTo(10);
    assertThat(cache.sizeBytes()).isBetween(1L, cache.maxBytes());
  }

  @Test
  void anUpgradeTurnsDeleteFilesIntoVectors() {
    List<List<Object>> rows = deleteTwiceFromThreeFiles(GRANULARITY, "partition");
    warehouse.alter(new Alteration.SetProperties(map("format-version", "3")));
    assertThat(deleteFiles())
        .map(StoredFile::content)
        .hasSize(3)
        .containsOnly(StoredFile.Content.DELETION_VECTOR);
    warehouse.commit(Operation.DELETE, rows.get(0).get(0));
    warehouse.assertBothRead(rows.subList(1, rows.size()));
    assertFails(
        () -> warehouse.maintain(new Maintenance.OptimizeDeletes("file")),
        ErrorCode.INVALID_PROPERTY,
        "format version 2");
  }

  @Test
  void aDamagedVectorIsAnError() throws IOException {
    deleteTwiceFromThreeFiles("format-version", "3");
    Path puffin = Path.of(deleteFiles().get(0).path());
    byte[] bytes = Files.readAllBytes(puffin);
    bytes[44] ^= 1;
    warehouse.reopen();
    Files.write(puffin, bytes);
    assertFails(warehouse::rows, ErrorCode.DATA_DAMAGED, puffin.toString(), "damaged");
  }

  private List<List<Object>> deleteTwiceFromThreeFiles(String key, String value) {
    warehouse.create("id INT key; v INT", "bucket.num", "1", key, value);
    for (int from = 0; from < 300; from += 100) {
      warehouse.commit(Operation.INSERT, numbered(from, from + 100, 1));
      warehouse.checkpoint();
    }
    Map<Integer, List<List<Object>>> byDigit =
        numbered(0, 300, 1).stream()
            .collect(Collectors.groupingBy(row -> Math.min(2, (Integer) row.get(0) % 10)));
    for (int digit = 0; digit < 2; digit++) {
      warehouse.commit(Operation.DELETE, byDigit.get(digit));
      warehouse.checkpoint();
    }
    return byDigit.get(2);
  }

  private List<StoredFile> deleteFiles() {
    return Stream.of(StoredFile.Content.POSITION_DELETES, StoredFile.Content.DELETION_VECTOR)
        .flatMap(content -> warehouse.files(content).stream())
        .toList();
  }

  private List<Integer> planned() throws IOException {
    List<Integer> counts = new ArrayList<>();
    try (OtherEngine iceberg = new OtherEngine(warehouse);
        CloseableIterable<FileScanTask> tasks = iceberg.table.newScan().planFiles()) {
      tasks.forEach(task -> counts.add(task.deletes().size()));
    }
    return counts;
  }
}
