package dev.tarn.cli.manual;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The README or a page of the manual. */
record Page(String name) {
  static final Path CHECKOUT = Path.of("..").toAbsolutePath().normalize();

  /**
   * A fenced block.
   *
   * @param kind the words after its opening fence
   */
  record Example(String kind, String text) {}

  static List<Page> all() throws IOException {
    try (Stream<Path> files = Files.list(CHECKOUT.resolve("docs"))) {
      return Stream.concat(Stream.of("README.md"), files.map(file -> file.getFileName().toString()))
          .filter(file -> file.endsWith(".md"))
          .map(file -> new Page(file.replace(".md", "")))
          .sorted(Comparator.comparing(Page::name))
          .toList();
    }
  }

  Path file() {
    return CHECKOUT.resolve(name.equals("README") ? "README.md" : "docs/" + name + ".md");
  }

  String text() {
    try {
      return Files.readString(file());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<Example> examples() {
    return Pattern.compile("(?ms)^ *```([^\\n]*)\\n(.*?)^ *```")
        .matcher(text())
        .results()
        .map(block -> new Example(block.group(1), block.group(2)))
        .toList();
  }
}
