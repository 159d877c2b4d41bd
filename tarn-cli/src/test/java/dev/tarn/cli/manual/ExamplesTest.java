package dev.tarn.cli.manual;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ExamplesTest {
  /** {@link ExamplesIT} follows the first three, and {@code tarn-dist/try-driver} the last. */
  private static final Set<String> ELSEWHERE = Set.of("tutorial", "http", "postgres", "jdbc");

  static Stream<Page> pages() throws IOException {
    return Page.all().stream()
        .filter(page -> !ELSEWHERE.contains(page.name()) && !page.examples().isEmpty());
  }

  @ParameterizedTest
  @MethodSource("pages")
  void thePageWorksAsWritten(Page page, @TempDir Path folder) throws IOException {
    new Walkthrough(page, folder).follow();
  }
}
