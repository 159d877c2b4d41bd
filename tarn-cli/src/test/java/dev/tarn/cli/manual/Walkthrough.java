package dev.tarn.cli.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.cli.manual.Page.Example;
import dev.tarn.embedded.SettingsFile;
import dev.tarn.engine.parse.StatementParser;
import dev.tarn.engine.parse.StatementSplitter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Follows a page from top to bottom. The words after a fence say what is done with its block. */
final class Walkthrough {
  private final Page page;
  private final Path temporary;
  private final Terminal terminal;
  private String printed = "";

  Walkthrough(Page page, Path temporary) throws IOException {
    this.page = page;
    this.temporary = temporary;
    this.terminal = new Terminal(temporary, page);
    type("setup", "", 0);
  }

  Terminal terminal() {
    return terminal;
  }

  void follow() throws IOException {
    for (Example example : page.examples()) {
      String text = example.text();
      switch (example.kind()) {
        case "sh" -> type(text, "", 0);
        case "sh failing" -> type(text, "", 1);
        case "sql" -> type("sql \"$1\"", text, 0);
        case "sql parsed" -> StatementSplitter.split(text).forEach(StatementParser::parse);
        case "yaml" -> readSettings(text);
        case "yaml pipeline" -> type("pipeline \"$1\"", text, 0);
        case "text output", "json output" ->
            assertThat(printed.lines()).containsSubsequence(text.lines().toList());
        case "json" -> assertThat(printed).contains(matches("(\"\\w+\"):", text));
        case "", "text", "sql synopsis", "sql foreign", "properties foreign" -> {
          // Drawings, grammar, and text for other systems.
        }
        default -> throw new AssertionError(page + " has an unknown kind of block: " + example);
      }
    }
  }

  /** The first group of each match. */
  static List<String> matches(String pattern, String text) {
    return Pattern.compile(pattern, Pattern.MULTILINE)
        .matcher(text)
        .results()
        .map(found -> found.group(1))
        .toList();
  }

  private void type(String commands, String argument, int status) throws IOException {
    Terminal.Ending ending = terminal.type(commands, argument);
    printed = ending.printed();
    assertThat(ending.status())
        .as("%s: %s%n%s%nprinted:%n%s", page.name(), commands, argument, printed)
        .isEqualTo(status);
  }

  /** No warehouse is opened with these settings, since they name other machines. */
  private void readSettings(String yaml) throws IOException {
    Map<String, String> environment = new HashMap<>();
    matches("\\$\\{env:(\\w+)}", yaml).forEach(variable -> environment.put(variable, "secret"));
    Files.writeString(temporary.resolve("tarn.yaml"), yaml);
    SettingsFile.read(temporary, environment);
  }
}
