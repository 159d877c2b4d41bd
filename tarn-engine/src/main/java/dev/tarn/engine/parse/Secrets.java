package dev.tarn.engine.parse;

import java.util.regex.Pattern;
import org.antlr.v4.runtime.Token;

/** Keeps passwords and keys out of what is stored or shown. */
public final class Secrets {
  private static final String MASK = "***";
  private static final String WORDS =
      "password|passwd|pwd|secret|token|credential|(?:access|api|private)[._-]?key";
  private static final Pattern SECRET_WORD = Pattern.compile(WORDS, Pattern.CASE_INSENSITIVE);
  private static final Pattern SECRET_NAME =
      Pattern.compile("[\\w.-]*(?:" + WORDS + ")[\\w.-]*", Pattern.CASE_INSENSITIVE);
  private static final Pattern URL_PASSWORD = Pattern.compile("(://[^\\s/:@]*:)[^\\s/]*@");
  private static final Pattern INLINE_SECRET =
      Pattern.compile("(?i)((?:" + WORDS + ")\\w{0,20}=)[^\\s&;'\"$*]+");

  private Secrets() {}

  /**
   * The statement with each secret replaced: a string after a name such as {@code password}, and a
   * password within a URL or a connection string.
   */
  public static String mask(String sql) {
    if (!sql.contains("://") && !SECRET_WORD.matcher(sql).find()) {
      return sql;
    }
    StringBuilder masked = new StringBuilder();
    boolean secretFollows = false;
    for (Token token : Tokens.lexer(sql).getAllTokens()) {
      if (isString(token) && secretFollows) {
        masked.append('\'').append(MASK).append('\'');
        secretFollows = false;
        continue;
      }
      masked.append(maskWithin(token.getText()));
      if (token.getChannel() == Token.DEFAULT_CHANNEL && !joinsNameToValue(token)) {
        String name = Tokens.value(token);
        secretFollows = name.length() < 200 && SECRET_NAME.matcher(name).matches();
      }
    }
    return masked.toString();
  }

  /** A token for a message, which must not repeat what may be a secret. */
  static String show(Token token) {
    return isString(token) ? "a string" : "\"" + Tokens.value(token) + "\"";
  }

  private static String maskWithin(String text) {
    if (text.length() < "pwd=x".length()) {
      return text;
    }
    String withoutUrls = URL_PASSWORD.matcher(text).replaceAll("$1" + MASK + "@");
    return INLINE_SECRET.matcher(withoutUrls).replaceAll("$1" + MASK);
  }

  private static boolean joinsNameToValue(Token token) {
    return switch (token.getType()) {
      case SqlLexer.EQ, SqlLexer.GT, SqlLexer.TO -> true;
      default -> token.getText().equals(":");
    };
  }

  private static boolean isString(Token token) {
    return switch (token.getType()) {
      case SqlLexer.STRING, SqlLexer.ESCAPE_STRING, SqlLexer.DOLLAR_STRING, SqlLexer.UNTERMINATED ->
          true;
      default -> false;
    };
  }
}
