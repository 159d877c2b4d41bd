package dev.tarn.engine.parse;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.engine.parse.SqlParser.NameContext;
import dev.tarn.engine.parse.SqlParser.QualifiedNameContext;
import dev.tarn.engine.statement.ObjectName;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** The tokens of one statement, and the text, names and values that they spell. */
final class Tokens {
  private static final Pattern ESCAPE =
      Pattern.compile("''|(?:\\\\(?:[0-7]{1,3}|x\\p{XDigit}{1,2}))++|\\\\.", Pattern.DOTALL);

  private final CommonTokenStream stream;
  private final List<Token> visible = new ArrayList<>();

  Tokens(SourceText source) {
    SqlLexer lexer = lexer(source.text());
    lexer.setLine(source.line());
    lexer.setCharPositionInLine(source.column() - 1);
    stream = new CommonTokenStream(lexer);
    stream.fill();
    for (Token token : stream.getTokens()) {
      if (token.getChannel() == Token.DEFAULT_CHANNEL && token.getType() != Token.EOF) {
        visible.add(token);
      }
    }
  }

  static SqlLexer lexer(String text) {
    return new SqlLexer(CharStreams.fromString(text));
  }

  CommonTokenStream stream() {
    return stream;
  }

  /** All but spaces and comments. */
  List<Token> visible() {
    return visible;
  }

  List<Token> visible(ParserRuleContext rule) {
    return stream.getTokens(rule.start.getTokenIndex(), rule.stop.getTokenIndex()).stream()
        .filter(token -> token.getChannel() == Token.DEFAULT_CHANNEL)
        .toList();
  }

  String sql(ParserRuleContext rule) {
    return sql(rule.start, rule.stop);
  }

  @Nullable String optionalSql(@Nullable ParserRuleContext rule) {
    return rule == null ? null : sql(rule);
  }

  /** The text between two tokens, both included, as DuckDB reads it. */
  String sql(Token first, Token last) {
    StringBuilder sql = new StringBuilder();
    for (int i = first.getTokenIndex(); i <= last.getTokenIndex(); i++) {
      Token token = stream.get(i);
      sql.append(
          token.getType() == SqlLexer.BACKTICK_NAME ? Names.quote(value(token)) : token.getText());
    }
    return sql.toString();
  }

  /** What a name or a string stands for, without its quotes. */
  static String value(Token token) {
    String text = token.getText();
    return switch (token.getType()) {
      case SqlLexer.STRING, SqlLexer.QUOTED_NAME, SqlLexer.BACKTICK_NAME -> {
        String quote = text.substring(0, 1);
        yield text.substring(1, text.length() - 1).replace(quote + quote, quote);
      }
      case SqlLexer.DOLLAR_STRING -> {
        int tagLength = text.indexOf('$', 1) + 1;
        yield text.substring(tagLength, text.length() - tagLength);
      }
      case SqlLexer.ESCAPE_STRING -> unescaped(text.substring(2, text.length() - 1));
      default -> text;
    };
  }

  private static String unescaped(String text) {
    return ESCAPE
        .matcher(text)
        .replaceAll(escape -> Matcher.quoteReplacement(meaning(escape.group())));
  }

  private static String meaning(String escape) {
    String code = escape.substring(1);
    if (!code.matches("(?s)(?:[0-7]|x.).*")) {
      return "bfnrt".contains(code) ? escape.translateEscapes() : code;
    }
    // Each number is one byte, so a character may take several.
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (String number : code.split("\\\\", -1)) {
      bytes.write(
          number.startsWith("x")
              ? Integer.parseInt(number.substring(1), 16)
              : Integer.parseInt(number, 8));
    }
    return bytes.toString(StandardCharsets.UTF_8);
  }

  static boolean isPlainString(Token token) {
    return token.getType() == SqlLexer.STRING || token.getType() == SqlLexer.DOLLAR_STRING;
  }

  /** The value of a rule that is one name or string, or else its text without spaces. */
  static String value(ParserRuleContext rule) {
    return rule.start.equals(rule.stop) ? value(rule.start) : rule.getText();
  }

  static String name(ParserRuleContext rule) {
    String name = value(rule);
    if (name.isEmpty()) {
      throw new StatementFault(ErrorCode.SYNTAX_ERROR, rule.start, "A name cannot be empty");
    }
    return name;
  }

  static ObjectName objectName(QualifiedNameContext rule) {
    List<String> parts = rule.name().stream().map(Tokens::name).toList();
    int count = parts.size();
    if (count > 3 || (count == 3 && !Names.same(parts.get(0), TableName.DATABASE))) {
      throw new StatementFault(
          ErrorCode.SYNTAX_ERROR,
          rule.start,
          "%s has too many parts: write table or schema.table",
          rule.getText());
    }
    return new ObjectName(count == 1 ? null : parts.get(count - 2), parts.get(count - 1));
  }

  static String foldedName(NameContext name) {
    return Names.fold(name(name));
  }

  static <T extends ParserRuleContext> @Nullable T child(ParserRuleContext rule, Class<T> type) {
    return rule.getRuleContext(type, 0);
  }

  /** Whether the token is a keyword or an unquoted name. The lexer lists its keywords first. */
  static boolean isWord(Token token) {
    return token.getType() == SqlLexer.WORD
        || (token.getType() > 0 && token.getType() < SqlLexer.OPEN);
  }

  static boolean isName(Token token) {
    return isWord(token)
        || token.getType() == SqlLexer.QUOTED_NAME
        || token.getType() == SqlLexer.BACKTICK_NAME;
  }

  /** How the token changes the depth of brackets. */
  static int nesting(Token token) {
    return switch (token.getType()) {
      case SqlLexer.OPEN, SqlLexer.OPEN_LIST, SqlLexer.OPEN_MAP -> 1;
      case SqlLexer.CLOSE, SqlLexer.CLOSE_LIST, SqlLexer.CLOSE_MAP -> -1;
      default -> 0;
    };
  }
}
