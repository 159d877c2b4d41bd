package dev.tarn.server.postgres.dialect;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.table.Names;
import dev.tarn.engine.parse.Lexeme;
import dev.tarn.server.postgres.sql.Words;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A token, a bracketed group, or SQL that has taken the place of some.
 *
 * @param space what stands before it
 * @param token null unless it is one token
 * @param items the comma-separated parts of a group; null unless it is one
 */
record Piece(String space, String text, @Nullable Lexeme token, @Nullable List<String> items) {
  static Piece sql(String space, String text) {
    return new Piece(space.isEmpty() ? " " : space, text, null, null);
  }

  boolean is(String word) {
    return token != null && token.is(word);
  }

  /** The name that this spells, in lower case, or nothing. */
  String name() {
    return token != null && token.isName() ? Names.fold(token.value()) : "";
  }

  /** The keyword or unquoted name that this is, in lower case, or nothing. */
  String word() {
    return token != null && token.kind() == Lexeme.Kind.WORD ? name() : "";
  }

  /** The value if this is one string, bare or in brackets. */
  Optional<String> string() {
    if (items != null) {
      boolean single = isParenthesized() && items.size() == 1 && items.get(0).startsWith("'");
      return single ? Words.stringIn(items.get(0)) : Optional.empty();
    }
    return token != null && token.kind() == Lexeme.Kind.STRING
        ? Optional.of(token.value())
        : Optional.empty();
  }

  boolean isParenthesized() {
    return items != null && text.startsWith("(");
  }

  boolean isSubscript() {
    return items != null && text.startsWith("[");
  }

  static String join(List<Piece> pieces) {
    return pieces.stream().map(piece -> piece.space + piece.text).collect(joining());
  }
}
