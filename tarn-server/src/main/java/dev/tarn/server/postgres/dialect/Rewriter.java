package dev.tarn.server.postgres.dialect;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import dev.tarn.engine.parse.Lexeme;
import dev.tarn.engine.relation.SystemTables;
import dev.tarn.server.postgres.catalog.CatalogFunctions;
import dev.tarn.server.postgres.catalog.PgCatalog;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One pass over a statement's tokens, innermost brackets first. */
final class Rewriter {
  private static final int DEEPEST_NESTING = 500;

  private final List<Lexeme> tokens;
  private final Level.Scope scope;
  private int next;

  /** Without a catalog, only constants and the names of types change. */
  Rewriter(String sql, Optional<CatalogFunctions> catalog) {
    this.tokens = Lexeme.split(sql);
    boolean readsCatalog =
        catalog.isPresent()
            && tokens.stream()
                .filter(Lexeme::isName)
                .map(token -> Names.fold(token.value()))
                .anyMatch(
                    name -> SystemTables.CATALOG_SCHEMAS.contains(name) || PgCatalog.has(name));
    boolean readsTables =
        tokens.stream().anyMatch(token -> token.is("from") || token.is("into") || token.is("set"));
    this.scope = new Level.Scope(catalog, new Casts(catalog), readsCatalog, readsTables);
  }

  String rewrite() {
    StringBuilder sql = new StringBuilder(Piece.join(read(0)));
    // Only a bracket that closes nothing is left over, for the engine to report.
    tokens.subList(next, tokens.size()).forEach(token -> sql.append(token.text()));
    return sql.toString();
  }

  /** Reads up to a closing bracket. A last piece without text keeps the space before it. */
  private List<Piece> read(int depth) {
    if (depth > DEEPEST_NESTING) {
      throw new TarnException(
          ErrorCode.SYNTAX_ERROR, "Brackets may nest only %d deep", DEEPEST_NESTING);
    }
    List<Piece> pieces = new ArrayList<>();
    StringBuilder space = new StringBuilder();
    while (next < tokens.size() && !tokens.get(next).is(")") && !tokens.get(next).is("]")) {
      Lexeme token = tokens.get(next++);
      if (token.kind() == Lexeme.Kind.SPACE) {
        space.append(token.text());
        continue;
      }
      boolean opens = token.is("(") || token.is("[");
      pieces.add(
          opens
              ? group(space.toString(), token, pieces, depth)
              : new Piece(space.toString(), token.text(), token, null));
      space.setLength(0);
    }
    List<Piece> rewritten = new Level(scope, pieces).rewrite();
    rewritten.add(new Piece(space.toString(), "", null, null));
    return rewritten;
  }

  private Piece group(String space, Lexeme open, List<Piece> before, int depth) {
    List<Piece> inner = read(depth + 1);
    String close = next < tokens.size() ? tokens.get(next++).text() : "";
    if (!before.isEmpty() && before.get(before.size() - 1).is("cast")) {
      Optional<String> cast = scope.casts().spelledOut(inner);
      if (cast.isPresent()) {
        before.set(before.size() - 1, Piece.sql(before.get(before.size() - 1).space(), ""));
        return new Piece(space, "(" + cast.get() + ")", null, List.of(cast.get()));
      }
    }
    List<String> items = new ArrayList<>();
    int start = 0;
    for (int i = 0; i <= inner.size(); i++) {
      if (inner.size() > 1 && (i == inner.size() || inner.get(i).is(","))) {
        items.add(Piece.join(inner.subList(start, i)));
        start = i + 1;
      }
    }
    return new Piece(space, open.text() + Piece.join(inner) + close, null, items);
  }
}
