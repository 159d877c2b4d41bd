package dev.tarn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the manual to the product. */
class ManualTest {
  private static final Path DOCS = Path.of("..", "docs");

  @Test
  void everyErrorCodeIsExplained() throws IOException {
    assertThat(
            matches(
                "`([A-Z][A-Z_]+)`(?=[^|\\n]*\\|[^|\\n]*\\|$)",
                Files.readString(DOCS.resolve("errors.md"))))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(ErrorCode.values()).map(ErrorCode::name).toList());
  }

  @Test
  void everyLinkLeadsToItsPageAndHeading() throws IOException {
    List<String> broken = new ArrayList<>();
    try (Stream<Path> files = Files.list(DOCS)) {
      for (Path page :
          Stream.concat(Stream.of(DOCS.resolveSibling("README.md")), files)
              .filter(file -> file.toString().endsWith(".md"))
              .toList()) {
        for (String link : matches("]\\((?!https?:)([^) ]+)\\)", Files.readString(page))) {
          String[] parts = link.split("#", -1);
          Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
          if (!Files.exists(target) || (parts.length > 1 && !anchors(target).contains(parts[1]))) {
            broken.add(page.getFileName() + ": " + link);
          }
        }
      }
    }
    assertThat(broken).isEmpty();
  }

  @Test
  void theExamplesOfTablesRun(@TempDir Path warehouse) throws IOException {
    List<String> examples =
        matches(
            "(?s)^```sql\\n((?!\\.\\.\\.).*?)^```", Files.readString(DOCS.resolve("tables.md")));
    assertThat(examples).hasSizeGreaterThan(3);
    for (String example : examples) {
      Invocation run = Invocation.of(warehouse, "sql", "-e", example);
      assertThat(run.status()).as(run.err()).isZero();
    }
  }

  private static List<String> anchors(Path page) throws IOException {
    return matches("^#+ (.*)", Files.readString(page)).stream()
        .map(
            heading ->
                heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  private static List<String> matches(String pattern, String text) {
    return Pattern.compile(pattern, Pattern.MULTILINE)
        .matcher(text)
        .results()
        .map(found -> found.group(1))
        .toList();
  }
}
