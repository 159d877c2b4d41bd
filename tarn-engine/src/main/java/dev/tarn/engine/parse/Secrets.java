package dev.tarn.engine.parse;

import dev.tarn.core.table.Names;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.Token;

/** Keeps passwords and keys out of what is stored or shown. */
public final class Secrets {
  private static final String MASK = "***";
  private static final String WORDS =
      "password|passwd|pwd|secret|token|credential|(?:access|api|private)[._-]?key";

  /** Each of the words holds one of these, which are far quicker to look for. */
  private static final List<String> STEMS =
      List.of("passw", "pwd", "secret", "token", "credential", "key");

  private static final Pattern SECRET_WORD = Pattern.compile(WORDS, Pattern.CASE_INSENSITIVE);
  private static final Pattern SECRET_NAME =
      Pattern.compile("[\\w.-]*(?:" + WORDS + ")[\\w.-]*", Pattern.CASE_INSENSITIVE);
  private static final Pattern URL_PASSWORD = Pattern.compile("(://[^\\s/:@]*:)[^\\s/]*@");
  private static final Pattern INLINE_SECRET =
      Pattern.compile("(?i)((?:" + WORDS + ")\\w{0,20}=)[^\\s&;'\"$*]+");

  private static final Pattern MAY_DEFINE =
      Pattern.compile("(?i)\\W*?(?:create|alter|prepare|--|/\\*)");
  private static final Set<String> USER_WORDS =
      Set.of(
          ("create alter user role if not exists with login encrypted password identified by"
                  + " reader writer admin prepare as")
              .split(" "));

  private Secrets() {}

  /**
   * The statement with each secret replaced: a string after a name such as {@code password}, and a
   * password within a URL or a connection string.
   */
  public static String mask(String sql) {
    if (isAboutUsers(sql)) {
      return maskUserStatement(sql);
    }
    if (!sql.contains("://") && !hasSecretWord(sql)) {
      return sql;
    }
    List<? extends Token> tokens = Tokens.lexer(sql).getAllTokens();
    StringBuilder masked = new StringBuilder();
    boolean secretFollows = false;
    for (Token token : tokens) {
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

  private static boolean hasSecretWord(String sql) {
    return STEMS.stream().anyMatch(Names.fold(sql)::contains) && SECRET_WORD.matcher(sql).find();
  }

  // By its tokens, as the parser decides it: a comment may stand between any two words.
  private static boolean isAboutUsers(String sql) {
    if (!MAY_DEFINE.matcher(sql).lookingAt()) {
      return false;
    }
    List<Token> words = new Tokens(SourceText.of(sql)).visible();
    boolean prepares = !words.isEmpty() && Names.same(words.get(0).getText(), "prepare");
    int start = prepares ? words.stream().map(Token::getType).toList().indexOf(SqlLexer.AS) + 1 : 0;
    return UserStatementReader.isAboutUsers(words.subList(start, words.size()))
        && words.get(start).getType() != SqlLexer.DROP;
  }

  /** A mistyped statement may have its password anywhere, so only known words stay. */
  private static String maskUserStatement(String sql) {
    StringBuilder masked = new StringBuilder();
    boolean namesUser = true;
    for (Token token : Tokens.lexer(sql).getAllTokens()) {
      String text = token.getText();
      if (token.getType() == SqlLexer.SPACE || USER_WORDS.contains(Names.fold(text))) {
        masked.append(text);
        namesUser &= !Set.of("password", "identified").contains(Names.fold(text));
      } else if (namesUser && Tokens.isName(token)) {
        masked.append(text);
        namesUser = false;
      } else {
        masked.append(
            token.getChannel() == Token.DEFAULT_CHANNEL ? "'" + MASK + "'" : maskWithin(text));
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
      case SqlLexer.EQ, SqlLexer.GT, SqlLexer.TO, SqlLexer.OPEN, SqlLexer.BY -> true;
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
