package dev.tarn.lake.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.error.Cancellation;
import dev.tarn.core.scan.FileOrigin;
import dev.tarn.core.store.CacheStatistics;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileCacheTest {
  private static final int SIZE = 100;

  @TempDir Path folder;
  private final List<String> downloaded = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Boolean> slowFile = new CompletableFuture<>();
  private volatile int served = SIZE;
  private FileCache cache;

  @BeforeEach
  void openCache() {
    cache = new FileCache(folder, 2 * SIZE, this::download);
  }

  @AfterEach
  void closeCache() {
    cache.close();
  }

  @Test
  void theLeastRecentlyUsedFileGoesFirst() {
    use("a", "b", "a", "c", "a", "b");

    assertThat(downloaded).containsExactly("a", "b", "c", "b");
    assertThat(cache.statistics())
        .isEqualTo(new CacheStatistics("files", 2, 4, 2, 2 * SIZE, 2 * SIZE));
  }

  @Test
  void heldFilesStayBeyondTheBoundUntilTheyAreLetGo() {
    List<FileOrigin.Hold> holds =
        Stream.of("a", "b", "c", "d").map(name -> cache.hold(name, SIZE)).toList();
    holds.forEach(FileOrigin.Hold::await);
    use("e");
    cache.forget("a");

    assertThat(Disk.list(folder.resolve("0")))
        .hasSameElementsAs(Stream.of("a", "b", "c", "d").map(cache::path).toList());
    holds.forEach(FileOrigin.Hold::close);
    assertThat(Disk.list(folder.resolve("0"))).hasSize(2);
  }

  @Test
  void readersShareADownloadAndOneMayCancel() {
    try (FileOrigin.Hold patient = cache.hold("slow", SIZE)) {
      try (FileOrigin.Hold cancelled = cache.hold("slow", SIZE)) {
        assertThatThrownBy(
                () ->
                    Cancellation.watch(
                        () -> true,
                        () -> {
                          cancelled.await();
                          return true;
                        }))
            .hasMessageContaining("cancelled");
      }
      slowFile.complete(true);
      patient.await();

      assertThat(cache.path("slow")).hasSize(SIZE);
      assertThat(downloaded).containsExactly("slow");
    }
  }

  @Test
  void aShortDownloadOrALostCopyIsFetchedAgain() {
    served = SIZE - 1;
    assertThatThrownBy(() -> use("a"))
        .hasMessageContaining("a has 99 bytes, and its table says 100");
    assertThat(folder.resolve("0")).isEmptyDirectory();
    served = SIZE;
    use("a");
    Disk.delete(folder.resolve("0"));
    use("a");

    assertThat(downloaded).hasSize(3);
    assertThat(cache.statistics().sizeBytes()).isEqualTo(SIZE);
  }

  @Test
  void theNextCacheFindsTheCopiesAndOneBesideItHasItsOwn() {
    use("a");
    try (FileCache beside = new FileCache(folder, SIZE, this::download)) {
      assertThat(beside.path("a")).doesNotExist().hasParentRaw(folder.resolve("1"));
      assertThat(cache.path("a")).exists();
    }
    closeCache();
    openCache();
    use("a");

    assertThat(downloaded).containsExactly("a");
    assertThat(folder.resolve("1")).doesNotExist();
  }

  private void use(String... names) {
    for (String name : names) {
      try (FileOrigin.Hold hold = cache.hold(name, SIZE)) {
        hold.await();
        assertThat(cache.path(name)).hasSize(SIZE);
      }
    }
  }

  private void download(String name, OutputStream target) {
    downloaded.add(name);
    if (name.equals("slow")) {
      slowFile.join();
    }
    try {
      target.write(new byte[served]);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
