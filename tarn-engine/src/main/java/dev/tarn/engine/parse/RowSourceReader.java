package dev.tarn.engine.parse;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.engine.statement.RowSource;
import dev.tarn.engine.statement.RowSource.Cell;
import dev.tarn.engine.statement.RowSource.CellKind;
import java.util.ArrayList;
import java.util.List;
import org.antlr.v4.runtime.Token;

/**
 * Reads the rows of an {@code INSERT}. A {@code VALUES} list is cut into cells, so that each can be
 * converted to its column's type, and not first to a type that it shares with its neighbours.
 */
final class RowSourceReader {
  private final Tokens tokens;

  RowSourceReader(Tokens tokens) {
    this.tokens = tokens;
  }

  RowSource read(List<Token> words) {
    refuseTrailingClauses(words);
    if (words.get(0).getType() == SqlLexer.VALUES) {
      List<List<Token>> rows = splitAtCommas(words.subList(1, words.size()));
      if (!rows.isEmpty() && rows.stream().allMatch(RowSourceReader::isRow)) {
        return new RowSource.FromValues(rows.stream().map(this::cells).toList());
      }
    }
    return new RowSource.FromQuery(sql(words));
  }

  static StatementFault returningUnsupported(Token token) {
    return StatementFault.unsupported(token, "RETURNING", "query the table afterwards");
  }

  private static void refuseTrailingClauses(List<Token> words) {
    for (int i = 1; i < words.size(); i++) {
      Token before = words.get(i - 1);
      if (words.get(i).getType() == SqlLexer.RETURNING
          && before.getType() != SqlLexer.AS
          && before.getType() != SqlLexer.DOT) {
        throw returningUnsupported(words.get(i));
      }
      if (isWord(before, "on")
          && isWord(words.get(i), "conflict")
          && i + 1 < words.size()
          && (words.get(i + 1).getType() == SqlLexer.OPEN || isWord(words.get(i + 1), "do"))) {
        throw StatementFault.unsupported(before, "ON CONFLICT", "use UPSERT INTO");
      }
    }
  }

  private static boolean isWord(Token token, String word) {
    return token.getType() == SqlLexer.WORD && token.getText().equalsIgnoreCase(word);
  }

  /** Whether the tokens are one pair of parentheses with something between them. */
  private static boolean isRow(List<Token> words) {
    if (words.size() < 3 || words.get(0).getType() != SqlLexer.OPEN) {
      return false;
    }
    int depth = 0;
    for (Token token : words.subList(0, words.size() - 1)) {
      depth += Tokens.nesting(token);
      if (depth == 0) {
        return false;
      }
    }
    return true;
  }

  private List<Cell> cells(List<Token> row) {
    List<Cell> cells = new ArrayList<>();
    for (List<Token> words : splitAtCommas(row.subList(1, row.size() - 1))) {
      if (words.isEmpty()) {
        throw new StatementFault(
            ErrorCode.SYNTAX_ERROR, row.get(0), "This row lacks a value before a comma");
      }
      // Parameters' values come in brackets.
      List<Token> bare = isRow(words) ? words.subList(1, words.size() - 1) : words;
      List<Token> cell =
          kind(bare) == CellKind.NUMBER
                  || (bare.size() > 1
                      && isWord(bare.get(0), "cast")
                      && isRow(bare.subList(1, bare.size())))
              ? bare
              : words;
      cells.add(new Cell(kind(cell), sql(cell)));
    }
    return cells;
  }

  private static CellKind kind(List<Token> words) {
    Token first = words.get(0);
    if (words.size() == 2
        && first.getType() == SqlLexer.MINUS
        && words.get(1).getType() == SqlLexer.NUMBER
        && words.get(1).getTokenIndex() == first.getTokenIndex() + 1) {
      return CellKind.NUMBER;
    }
    if (words.size() > 1) {
      return CellKind.EXPRESSION;
    }
    return switch (first.getType()) {
      case SqlLexer.DEFAULT -> CellKind.DEFAULT;
      case SqlLexer.NULL -> CellKind.NULL;
      case SqlLexer.NUMBER -> CellKind.NUMBER;
      case SqlLexer.STRING -> CellKind.STRING;
      default -> CellKind.EXPRESSION;
    };
  }

  /** Splits at the commas outside brackets. As in DuckDB, one may follow the last item. */
  private static List<List<Token>> splitAtCommas(List<Token> words) {
    List<List<Token>> items = new ArrayList<>();
    int depth = 0;
    int start = 0;
    for (int i = 0; i < words.size(); i++) {
      depth += Tokens.nesting(words.get(i));
      if (depth == 0 && words.get(i).getType() == SqlLexer.COMMA) {
        items.add(words.subList(start, i));
        start = i + 1;
      }
    }
    if (start < words.size()) {
      items.add(words.subList(start, words.size()));
    }
    return items;
  }

  private String sql(List<Token> words) {
    return tokens.sql(words.get(0), words.get(words.size() - 1));
  }
}
