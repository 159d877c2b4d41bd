package dev.tarn.engine.parse;

import dev.tarn.core.table.Names;
import java.util.List;
import org.antlr.v4.runtime.Token;

/**
 * A token, for code that reads or rewrites SQL before the engine gets it.
 *
 * @param value what a name or a string stands for, without its quotes; otherwise the text
 */
public record Lexeme(Kind kind, String text, String value) {
  /** A symbol is any other character, or {@code <=} or {@code >=}. */
  public enum Kind {
    /** A keyword or an unquoted name. */
    WORD,
    QUOTED_NAME,
    STRING,
    NUMBER,
    SYMBOL,
    /** White space or a comment. */
    SPACE
  }

  /** Cuts any text into tokens, which put together are that text. */
  public static List<Lexeme> split(String sql) {
    return Tokens.lexer(sql).getAllTokens().stream().map(Lexeme::of).toList();
  }

  /** Whether this is the keyword or the symbol, which is given in lower case. */
  public boolean is(String word) {
    return (kind == Kind.WORD || kind == Kind.SYMBOL)
        && text.length() == word.length()
        && Names.fold(text).equals(word);
  }

  public boolean isName() {
    return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
  }

  private static Lexeme of(Token token) {
    Kind kind =
        switch (token.getType()) {
          case SqlLexer.QUOTED_NAME, SqlLexer.BACKTICK_NAME -> Kind.QUOTED_NAME;
          case SqlLexer.STRING, SqlLexer.ESCAPE_STRING, SqlLexer.DOLLAR_STRING -> Kind.STRING;
          case SqlLexer.NUMBER -> Kind.NUMBER;
          case SqlLexer.SPACE, SqlLexer.LINE_COMMENT -> Kind.SPACE;
          default -> {
            if (token.getChannel() != Token.DEFAULT_CHANNEL) {
              yield Kind.SPACE;
            }
            yield Tokens.isWord(token) ? Kind.WORD : Kind.SYMBOL;
          }
        };
    return new Lexeme(kind, token.getText(), Tokens.value(token));
  }
}
