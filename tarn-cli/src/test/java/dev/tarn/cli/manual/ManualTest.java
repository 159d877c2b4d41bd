package dev.tarn.cli.manual;

import static dev.tarn.cli.manual.Walkthrough.matches;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.cli.Invocation;
import dev.tarn.core.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the manual's reference to the product. */
class ManualTest {
  private static final String OPTION = "(?<![\\w-])(--[a-z][a-z-]+)";

  @Test
  void everyErrorCodeIsExplained() {
    assertThat(matches("`([A-Z][A-Z_]+)`(?=[^|\\n]*\\|[^|\\n]*\\|$)", new Page("errors").text()))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(ErrorCode.values()).map(ErrorCode::name).toList());
  }

  @ParameterizedTest
  @ValueSource(strings = {"sql", "ingest", "serve", "check"})
  void everyOptionIsMentioned(String command, @TempDir Path warehouse) throws IOException {
    List<String> options = matches(OPTION, Invocation.of(warehouse, command, "--help").out());
    assertThat(options).contains("--warehouse");
    String manual = Page.all().stream().map(Page::text).collect(joining());
    List<String> mentioned = matches(OPTION, manual);
    assertThat(options).filteredOn(option -> !mentioned.contains(option)).isEmpty();
  }

  @Test
  void everyLinkLeadsToItsPageAndHeading() throws IOException {
    List<String> broken = new ArrayList<>();
    for (Page page : Page.all()) {
      for (String link : matches("]\\((?!https?:)([^) ]+)\\)", page.text())) {
        String[] parts = link.split("#", -1);
        Path target = parts[0].isEmpty() ? page.file() : page.file().resolveSibling(parts[0]);
        if (!Files.exists(target) || (parts.length > 1 && !anchors(target).contains(parts[1]))) {
          broken.add(page.name() + ": " + link);
        }
      }
    }
    assertThat(broken).isEmpty();
  }

  private static List<String> anchors(Path page) throws IOException {
    return matches("^#+ (.*)", Files.readString(page)).stream()
        .map(
            heading ->
                heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }
}
