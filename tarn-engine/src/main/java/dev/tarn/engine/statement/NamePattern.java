package dev.tarn.engine.statement;

import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import java.util.List;
import java.util.stream.Stream;

/** Alternatives separated by {@code |}, in which {@code *} or {@code %} stands for any text. */
public record NamePattern(String text) {
  public static final NamePattern ANY = new NamePattern("*");

  public boolean namesSchema() {
    return text.contains(".");
  }

  /** Whether the name matches, with its schema or without. */
  public boolean matches(TableName name) {
    return Stream.of(Names.fold(text).split("\\|", -1))
        .map(alternative -> List.of(alternative.strip().split("[*%]+", -1)))
        .anyMatch(
            pieces ->
                spell(pieces, name.name())
                    || (namesSchema() && spell(pieces, name.schema() + "." + name.name())));
  }

  // A regular expression would try every way to place the pieces, and there can be billions.
  private static boolean spell(List<String> pieces, String name) {
    String first = pieces.get(0);
    if (pieces.size() == 1 || !name.startsWith(first)) {
      return name.equals(first);
    }
    int next = first.length();
    for (String piece : pieces.subList(1, pieces.size() - 1)) {
      int found = name.indexOf(piece, next);
      if (found < 0) {
        return false;
      }
      next = found + piece.length();
    }
    return name.substring(next).endsWith(pieces.get(pieces.size() - 1));
  }
}
