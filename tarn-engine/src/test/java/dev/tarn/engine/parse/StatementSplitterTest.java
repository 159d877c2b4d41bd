package dev.tarn.engine.parse;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class StatementSplitterTest {
  private static final List<String> STATEMENTS =
      List.of(
          "SELECT ';', 'it''s;\r\n;', \";\", `;`",
          "-- a comment; with 'a quote\nSELECT E'\\';', '\\'",
          "/* a; /* nested; \n */ comment; */ SELECT $$;$$, $a$ $$;\n $a$, $1, a$b$",
          "SELECT '😀;', größe");

  @Test
  void semicolonsCountOnlyOutsideQuotesAndComments() {
    assertThat(StatementSplitter.split(String.join(";\n;", STATEMENTS) + "; -- the end"))
        .extracting(SourceText::text)
        .isEqualTo(STATEMENTS);
  }

  @Test
  void linesFedOneByOneGiveTheSameStatements() {
    String script = String.join(";\n", STATEMENTS);
    StatementSplitter splitter = new StatementSplitter();
    List<SourceText> statements = new ArrayList<>();
    for (String line : script.split("(?<=\n)", -1)) {
      statements.addAll(splitter.add(line));
    }
    assertThat(statements).hasSize(STATEMENTS.size() - 1);
    statements.addAll(splitter.finish());
    assertThat(statements).isEqualTo(StatementSplitter.split(script));
  }

  @Test
  void positionsCountCharacters() {
    assertThat(StatementSplitter.split("\n SELECT '😀'; SELECT 2"))
        .containsExactly(new SourceText("SELECT '😀'", 2, 2), new SourceText("SELECT 2", 2, 14));
  }

  @Test
  void knowsWhenAnotherLineIsNeeded() {
    assertThat(List.of("", "-- note", "SELECT 1; -- note")).allMatch(StatementSplitter::isComplete);
    assertThat(List.of("SELECT 1", "SELECT ';", "SELECT 1; /* ;", "SELECT $$;", "SELECT 1 -- ;"))
        .noneMatch(StatementSplitter::isComplete);
  }
}
