package dev.tarn.lake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.StoredFile;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A test with a fresh warehouse. */
abstract class StoreTest {
  @TempDir Path folder;

  TestWarehouse warehouse;

  @BeforeEach
  void openWarehouse() {
    warehouse = new TestWarehouse(folder.resolve("warehouse"));
  }

  @AfterEach
  void closeWarehouse() {
    warehouse.close();
  }

  static void assertFails(Runnable work, ErrorCode code, String... words) {
    assertThatThrownBy(work::run)
        .hasMessageContainingAll(words)
        .isInstanceOfSatisfying(TarnException.class, e -> assertThat(e.code()).isEqualTo(code));
  }

  static List<List<Object>> concat(List<List<Object>> first, List<List<Object>> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  List<StoredFile> dataFiles() {
    return warehouse.files(StoredFile.Content.DATA);
  }
}
