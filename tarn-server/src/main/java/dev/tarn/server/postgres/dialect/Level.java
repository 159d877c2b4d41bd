package dev.tarn.server.postgres.dialect;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.table.Names;
import dev.tarn.engine.relation.SystemTables;
import dev.tarn.server.postgres.catalog.CatalogFunctions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Rewrites the pieces between one pair of brackets. */
final class Level {
  private static final Set<String> AFTER_SELECT_LIST =
      Set.of("from", "where", "group", "order", "limit", "union", "except", "intersect", "having");
  private static final Set<String> NOT_A_FUNCTION =
      Set.of("select", "where", "and", "or", "not", "on", "when", "then", "else", "in", "by", "as");
  private static final Set<String> BEFORE_A_TABLE =
      Set.of("into", "table", "view", "exists", "with", "recursive");
  private static final Set<String> BYTE_TYPES =
      Set.of("bytea", "binary", "varbinary", "blob", "bytes");
  private static final Piece NOTHING = new Piece("", "", null, null);

  private final Scope scope;
  private final List<Piece> in;
  private final List<Piece> out = new ArrayList<>();
  private int position;
  private String clause = "";

  /**
   * What holds for the whole statement.
   *
   * @param catalog empty where its answers must not be written into the statement
   */
  record Scope(
      Optional<CatalogFunctions> catalog, Casts casts, boolean readsCatalog, boolean readsTables) {}

  Level(Scope scope, List<Piece> pieces) {
    this.scope = scope;
    this.in = withoutQualifiers(pieces);
  }

  List<Piece> rewrite() {
    while (position < in.size()) {
      Piece piece = ahead(0);
      if (piece.is("select") || AFTER_SELECT_LIST.contains(piece.word())) {
        clause = piece.word();
      }
      if (!(operator()
          || collation()
          || shortCast()
          || typedLiteral()
          || bytesByDefault()
          || array()
          || fromItem()
          || call()
          || subscript())) {
        out.add(piece);
        position++;
      }
    }
    return out;
  }

  /** The catalog's functions and types are DuckDB's own, or are about to be replaced. */
  private static List<Piece> withoutQualifiers(List<Piece> pieces) {
    List<Piece> kept = new ArrayList<>();
    int i = 0;
    while (i < pieces.size()) {
      Piece piece = pieces.get(i++);
      if (SystemTables.CATALOG_SCHEMAS.contains(piece.name())
          && i + 1 < pieces.size()
          && pieces.get(i).is(".")) {
        Piece named = pieces.get(i + 1);
        boolean called = i + 2 < pieces.size() && pieces.get(i + 2).isParenthesized();
        boolean isColumn = i + 2 < pieces.size() && pieces.get(i + 2).is(".");
        if (called
            || isColumn
            || (piece.name().equals(SystemTables.PG_CATALOG) && !named.name().startsWith("pg_"))) {
          piece = new Piece(piece.space(), named.text(), named.token(), named.items());
          i += 2;
        }
      }
      kept.add(piece);
    }
    return kept;
  }

  private boolean operator() {
    return ahead(0).is("operator")
        && ahead(1).text().matches("\\(\\s*[-+*/<>=~!@#%^&|]+\\s*\\)")
        && replace(2, String.join("", requireNonNull(ahead(1).items())) + " ");
  }

  /** As in {@code numeric '1.2345'}. */
  private boolean typedLiteral() {
    if (!(ahead(0).is("bytea") || ahead(0).is("numeric"))
        || ahead(1).token() == null
        || ahead(1).string().isEmpty()) {
      return false;
    }
    Optional<String> value = scope.casts().of(List.of(ahead(1)), ahead(0).word(), false);
    return value.isPresent() && replace(2, value.get());
  }

  /** The default of a column of bytes. */
  private boolean bytesByDefault() {
    if (!behind().is("default") || ahead(0).string().isEmpty()) {
      return false;
    }
    boolean ofBytes = false;
    for (int i = position - 2; i > 0 && !in.get(i).is(",") && !in.get(i - 1).is(","); i--) {
      ofBytes |= BYTE_TYPES.contains(in.get(i).word());
    }
    Optional<String> bytes = ofBytes ? Casts.bytes(ahead(0)) : Optional.empty();
    return bytes.isPresent() && replace(1, bytes.get());
  }

  private boolean collation() {
    return scope.readsCatalog()
        && ahead(0).is("collate")
        && Set.of("default", "c").contains(ahead(1).name())
        && replace(2, "");
  }

  private boolean shortCast() {
    if (!ahead(0).is(":") || !ahead(1).is(":") || out.isEmpty()) {
      return false;
    }
    List<Piece> operand = out.subList(operandStart(), out.size());
    boolean toArray = ahead(3).text().equals("[]");
    boolean hasDigits = ahead(3).isParenthesized();
    Optional<String> cast =
        hasDigits ? Optional.empty() : scope.casts().of(operand, ahead(2).name(), toArray);
    if (cast.isEmpty()) {
      // Kept as one piece, so that a cast after it finds its whole operand.
      out.add(new Piece(ahead(0).space(), "::", null, null));
      Optional<String> name = hasDigits ? Optional.empty() : Casts.renamed(ahead(2));
      name.ifPresent(type -> out.add(Piece.sql("", type)));
      position += name.isPresent() ? 3 : 2;
      return true;
    }
    Piece whole = Piece.sql(operand.get(0).space(), cast.get());
    operand.clear();
    out.add(whole);
    position += toArray ? 4 : 3;
    return true;
  }

  private int operandStart() {
    int start = out.size() - 1;
    while (start > 0) {
      Piece piece = out.get(start);
      Piece before = out.get(start - 1);
      boolean isCall =
          piece.isParenthesized()
              && !before.name().isEmpty()
              && !NOT_A_FUNCTION.contains(before.word());
      if (isCall || piece.isSubscript() || before.is("$")) {
        start--;
      } else if (start > 1 && (before.is(".") || before.text().equals("::"))) {
        start -= 2;
      } else {
        break;
      }
    }
    return start;
  }

  private boolean array() {
    if (Set.of("any", "all").contains(ahead(0).word()) && ahead(1).isParenthesized()) {
      Optional<String> items = Casts.list(ahead(1), false);
      return items.isPresent() && replace(2, ahead(0).text() + "(" + items.get() + ")");
    }
    boolean isCast = ahead(1).is(":") && ahead(2).is(":") && ahead(4).text().equals("[]");
    boolean isCompared = scope.readsCatalog() && behind().is("=");
    if (ahead(0).isParenthesized()
        && !behind().name().isEmpty()
        && !NOT_A_FUNCTION.contains(behind().word())) {
      return false;
    }
    Optional<String> items = isCast || isCompared ? Casts.list(ahead(0), isCast) : Optional.empty();
    return items.isPresent() && replace(1, items.get());
  }

  /** In PostgreSQL any function can stand in FROM, and its alias names its column too. */
  private boolean fromItem() {
    String name = ahead(0).name();
    boolean isItem =
        clause.equals("from")
            && (behind().is("from")
                || behind().is(",")
                || behind().is("join")
                || behind().is("lateral"));
    if (!isItem || !ahead(1).isParenthesized()) {
      return false;
    }
    if (name.equals("pg_get_keywords")) {
      return replace(
          2,
          "(SELECT keyword_name AS word, upper(keyword_category[1]) AS catcode FROM duckdb_keywords())");
    }
    int aliasAt = ahead(2).is("as") ? 3 : 2;
    Piece alias = ahead(aliasAt);
    boolean named =
        !alias.name().isEmpty()
            && !ahead(aliasAt + 1).isParenthesized()
            && (aliasAt == 3 || !isKeyword(alias));
    if (!scope.readsCatalog()
        || !named
        || !Set.of("generate_series", "unnest", "string_to_array").contains(name)) {
      return false;
    }
    String call = name + ahead(1).text();
    String source = name.equals("string_to_array") ? "(SELECT " + call + ")" : call;
    return replace(aliasAt + 1, source + " AS " + alias.text() + "(" + alias.text() + ")");
  }

  private static boolean isKeyword(Piece piece) {
    return AFTER_SELECT_LIST.contains(piece.word())
        || Set.of("with", "on", "join", "left", "inner", "cross").contains(piece.word());
  }

  private boolean call() {
    Piece callee = ahead(0);
    if (callee.name().isEmpty()
        || behind().is(".")
        || behind().is("as")
        || BEFORE_A_TABLE.contains(behind().word())
        || ahead(1).is(".")) {
      return false;
    }
    boolean bare = !ahead(1).isParenthesized();
    // Tarn lets a column be named user, which PostgreSQL does not.
    if (bare && callee.is("user") && scope.readsTables() && !scope.readsCatalog()) {
      return false;
    }
    Optional<String> value =
        scope
            .catalog()
            .flatMap(
                functions ->
                    bare
                        ? functions.keyword(callee.word())
                        : functions.call(
                            callee.name(), requireNonNull(ahead(1).items()), scope.readsCatalog()));
    if (value.isEmpty()) {
      return false;
    }
    int length = bare ? 1 : 2;
    Piece after = ahead(length);
    boolean wholeItem =
        clause.equals("select")
            && (behind().is("select") || behind().is("distinct") || behind().is(","))
            && (position + length == in.size()
                || after.is(",")
                || AFTER_SELECT_LIST.contains(after.word()));
    return replace(
        length, "(" + value.get() + ")" + (wholeItem ? " AS " + Names.quote(callee.name()) : ""));
  }

  /** The lists of an index's columns count from 0. */
  private boolean subscript() {
    if (!scope.readsCatalog()
        || !Set.of("indkey", "indoption").contains(ahead(0).name())
        || !ahead(1).isSubscript()) {
      return false;
    }
    List<String> index = requireNonNull(ahead(1).items());
    return index.size() == 1 && replace(2, ahead(0).text() + "[(" + index.get(0) + ") + 1]");
  }

  private boolean replace(int count, String sql) {
    out.add(Piece.sql(ahead(0).space(), sql));
    position += count;
    return true;
  }

  private Piece ahead(int distance) {
    return position + distance < in.size() ? in.get(position + distance) : NOTHING;
  }

  private Piece behind() {
    return position == 0 ? NOTHING : in.get(position - 1);
  }
}
