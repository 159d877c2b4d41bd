package dev.tarn.cli.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jline.reader.Candidate;
import org.jline.reader.EOFError;
import org.jline.reader.Parser.ParseContext;
import org.junit.jupiter.api.Test;

class ShellInputTest {
  private static final Map<String, List<String>> TABLES =
      Map.of(
          "orders",
          List.of("amount", "origin"),
          "stores",
          List.of("address"),
          "sys.views",
          List.of("age"));

  private final ShellParser parser = new ShellParser();

  @Test
  void enterAddsALineUntilTheStatementEnds() {
    assertThatThrownBy(() -> parser.parse("SELECT ';\n", 0, ParseContext.ACCEPT_LINE))
        .isInstanceOf(EOFError.class)
        .hasMessageContaining("goes on");
    assertThat(List.of("SELECT 'it''s\\';", "\\d orders", "quit", ""))
        .allSatisfy(
            line ->
                assertThat(parser.parse(line, 0, ParseContext.ACCEPT_LINE).line()).isEqualTo(line));
  }

  @Test
  void completesWhatCanStandThere() {
    assertThat(completions("SELECT 1 FROM or^")).containsExactly("orders");
    assertThat(completions("SELECT sum(am^")).containsExactly("amount");
    assertThat(completions("SELECT o.a^ FROM orders o")).containsExactly("o.amount");
    assertThat(completions("FROM sys.^")).containsExactly("sys.views");
    assertThat(completions("REFRESH ANALYT^")).containsExactly("ANALYTICAL");
    assertThat(completions("sel^")).containsExactly("select");
  }

  /** The caret marks the cursor. */
  private List<String> completions(String typed) {
    var line = parser.parse(typed.replace("^", ""), typed.indexOf('^'), ParseContext.COMPLETE);
    List<Candidate> candidates = new ArrayList<>();
    new SqlCompleter(() -> TABLES).complete(null, line, candidates);
    return candidates.stream()
        .map(Candidate::value)
        .filter(value -> value.startsWith(line.word()))
        .toList();
  }
}
