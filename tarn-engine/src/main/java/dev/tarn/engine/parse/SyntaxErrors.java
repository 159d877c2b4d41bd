package dev.tarn.engine.parse;

import dev.tarn.core.error.ErrorCode;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.antlr.v4.runtime.BaseErrorListener;
import org.antlr.v4.runtime.NoViableAltException;
import org.antlr.v4.runtime.Parser;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Recognizer;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.ATNConfig;
import org.antlr.v4.runtime.misc.IntervalSet;
import org.jspecify.annotations.Nullable;

/** Stops at the first syntax error, and says what could have stood there. */
final class SyntaxErrors extends BaseErrorListener {
  private static final String END = "the end of the statement";

  @Override
  public void syntaxError(
      Recognizer<?, ?> recognizer,
      Object offendingSymbol,
      int line,
      int column,
      String message,
      @Nullable RecognitionException cause) {
    Token found = (Token) offendingSymbol;
    throw new StatementFault(
        ErrorCode.SYNTAX_ERROR,
        found,
        "Expected %s, but found %s",
        describe(expected((Parser) recognizer, cause)),
        found.getType() == Token.EOF ? END : Secrets.show(found));
  }

  private static IntervalSet expected(Parser parser, @Nullable RecognitionException cause) {
    if (cause instanceof NoViableAltException deadEnd && deadEnd.getDeadEndConfigs() != null) {
      // The parser still stands where the alternatives began; they failed further on.
      IntervalSet tokens = new IntervalSet();
      for (ATNConfig config : deadEnd.getDeadEndConfigs()) {
        tokens.addAll(parser.getATN().nextTokens(config.state));
      }
      tokens.remove(Token.EPSILON);
      return tokens;
    }
    return parser.getExpectedTokens();
  }

  private static String describe(IntervalSet tokens) {
    if (tokens.contains(SqlLexer.OTHER)) {
      return "a query or an expression";
    }
    Set<String> choices = new LinkedHashSet<>();
    for (int type : tokens.toList()) {
      boolean servesAsName = type > 0 && type < SqlLexer.OPEN && tokens.contains(SqlLexer.WORD);
      if (type != Token.EOF && !servesAsName) {
        choices.add(describe(type));
      }
    }
    if (tokens.contains(Token.EOF) || choices.isEmpty()) {
      choices.add(END);
    }
    List<String> list = new ArrayList<>(choices);
    String last = list.remove(list.size() - 1);
    return list.isEmpty() ? last : String.join(", ", list) + " or " + last;
  }

  private static String describe(int type) {
    return switch (type) {
      case SqlLexer.WORD, SqlLexer.QUOTED_NAME, SqlLexer.BACKTICK_NAME -> "a name";
      case SqlLexer.STRING, SqlLexer.DOLLAR_STRING -> "a string";
      case SqlLexer.NUMBER -> "a number";
      default ->
          type < SqlLexer.OPEN
              ? SqlLexer.VOCABULARY.getSymbolicName(type)
              : SqlLexer.VOCABULARY.getLiteralName(type);
    };
  }
}
