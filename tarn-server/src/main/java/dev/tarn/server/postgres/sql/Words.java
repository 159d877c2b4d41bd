package dev.tarn.server.postgres.sql;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import dev.tarn.engine.parse.Lexeme;
import dev.tarn.engine.parse.Lexeme.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads, word by word, one of the statements that belong to the protocol and not to the engine. */
public final class Words {
  private final List<Lexeme> tokens;
  private int next;

  public Words(String sql) {
    this.tokens = Lexeme.split(sql);
    skipSpace();
  }

  /** The first word of a statement in lower case, or nothing. Cheap for most. */
  public static String first(String sql) {
    int end = 0;
    while (end < sql.length() && Character.isLetter(sql.charAt(end))) {
      end++;
    }
    if (end > 0 && (end == sql.length() || " \t\r\n(;".indexOf(sql.charAt(end)) >= 0)) {
      return Names.fold(sql.substring(0, end));
    }
    Words words = new Words(sql);
    return words.atEnd() || words.peek().kind() != Kind.WORD ? "" : Names.fold(words.peek().text());
  }

  public boolean atEnd() {
    return next == tokens.size();
  }

  public Lexeme peek() {
    if (atEnd()) {
      throw new TarnException(ErrorCode.SYNTAX_ERROR, "The statement ends too early");
    }
    return tokens.get(next);
  }

  public boolean at(String word) {
    return !atEnd() && peek().is(word);
  }

  /** Moves over these keywords or symbols, given in lower case, if they all come next. */
  @CanIgnoreReturnValue
  public boolean take(String... words) {
    int start = next;
    for (String word : words) {
      if (!at(word)) {
        next = start;
        return false;
      }
      advance();
    }
    return true;
  }

  @CanIgnoreReturnValue
  public boolean takeAny(String... words) {
    return Stream.of(words).anyMatch(this::take);
  }

  public void expect(String word) {
    if (!take(word)) {
      throw unexpected(word.toUpperCase(Locale.ROOT));
    }
  }

  public void expectEnd() {
    if (!atEnd()) {
      throw unexpected("the end of the statement");
    }
  }

  /** A name, in lower case unless it is quoted. */
  public String name() {
    if (!peek().isName()) {
      throw unexpected("a name");
    }
    Lexeme name = advance();
    return name.kind() == Kind.WORD ? Names.fold(name.value()) : name.value();
  }

  /** A name, a string or a number. */
  public String value() {
    String sign = take("-") ? "-" : "";
    take("+");
    if (peek().kind() == Kind.SYMBOL) {
      throw unexpected("a value");
    }
    return sign + advance().value();
  }

  /** The names between brackets. */
  public List<String> names() {
    expect("(");
    List<String> names = new ArrayList<>();
    do {
      names.add(name());
    } while (take(","));
    expect(")");
    return names;
  }

  /** The text between the next bracket and the one that closes it. */
  public String bracketed() {
    expect("(");
    int start = next;
    int depth = 1;
    while (true) {
      depth += peek().is("(") ? 1 : peek().is(")") ? -1 : 0;
      if (depth == 0) {
        String text = text(start, next);
        advance();
        return text;
      }
      advance();
    }
  }

  /** Moves over a token, or over brackets and all between them. */
  public void skip() {
    if (at("(")) {
      var unused = bracketed();
    } else {
      advance();
    }
  }

  public String rest() {
    String text = text(next, tokens.size());
    next = tokens.size();
    return text;
  }

  public TarnException unexpected(String wanted) {
    Lexeme found = peek();
    return new TarnException(
        ErrorCode.SYNTAX_ERROR,
        "Expected %s, but found %s",
        wanted,
        found.kind() == Kind.STRING ? "a string" : found.text());
  }

  private String text(int from, int to) {
    return tokens.subList(from, to).stream().map(Lexeme::text).collect(joining());
  }

  @CanIgnoreReturnValue
  private Lexeme advance() {
    Lexeme token = tokens.get(next++);
    skipSpace();
    return token;
  }

  private void skipSpace() {
    while (!atEnd() && tokens.get(next).kind() == Kind.SPACE) {
      next++;
    }
  }

  /** The value of SQL that is one string. */
  public static Optional<String> stringIn(String sql) {
    List<Lexeme> tokens = Lexeme.split(sql.strip());
    boolean single = tokens.size() == 1 && tokens.get(0).kind() == Kind.STRING;
    return single ? Optional.of(tokens.get(0).value()) : Optional.empty();
  }
}
