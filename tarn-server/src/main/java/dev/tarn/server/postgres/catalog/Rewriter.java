package dev.tarn.server.postgres.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import dev.tarn.core.type.Values;
import dev.tarn.engine.parse.Lexeme;
import dev.tarn.engine.relation.SystemTables;
import dev.tarn.server.postgres.type.ArrayText;
import dev.tarn.server.postgres.type.Constants;
import dev.tarn.server.postgres.type.PgType;
import dev.tarn.server.postgres.type.WireType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One pass over a statement's tokens, innermost brackets first. */
final class Rewriter {
  private static final int DEEPEST_NESTING = 500;
  private static final int MOST_GROWTH = 16 << 20;
  private static final Map<String, String> TYPES =
      Map.of(
          "numeric",
          "DECIMAL(38,10)",
          "oid",
          "BIGINT",
          "xid",
          "BIGINT",
          "name",
          "VARCHAR",
          "jsonb",
          "JSON",
          "int2vector",
          "SMALLINT[]",
          "oidvector",
          "BIGINT[]");
  private static final Pattern CONSTANT_NUMBER =
      Pattern.compile("[\\s(]*+('?)(-?\\d{1,38}(?:\\.\\d{0,38})?(?:[eE][-+]?\\d\\d?)?)\\1[\\s)]*+");
  private static final Set<String> AFTER_SELECT_LIST =
      Set.of("from", "where", "group", "order", "limit", "union", "except", "intersect", "having");
  private static final Set<String> NOT_A_FUNCTION =
      Set.of("select", "where", "and", "or", "not", "on", "when", "then", "else", "in", "by", "as");

  private final List<Lexeme> tokens;
  private final CatalogFunctions functions;
  private final Lookups lookups;
  private final boolean readsCatalog;
  private final boolean readsTables;
  private int next;
  private long growth;

  Rewriter(List<Lexeme> tokens, CatalogFunctions functions, Lookups lookups) {
    this.tokens = tokens;
    this.functions = functions;
    this.lookups = lookups;
    this.readsCatalog =
        tokens.stream()
            .filter(Lexeme::isName)
            .map(token -> Names.fold(token.value()))
            .anyMatch(name -> SystemTables.CATALOG_SCHEMAS.contains(name) || PgCatalog.has(name));
    this.readsTables =
        tokens.stream().anyMatch(token -> token.is("from") || token.is("into") || token.is("set"));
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
    List<Piece> rewritten = new Level(pieces).rewrite();
    rewritten.add(new Piece(space.toString(), "", null, null));
    return rewritten;
  }

  private Piece group(String space, Lexeme open, List<Piece> before, int depth) {
    List<Piece> inner = read(depth + 1);
    String close = next < tokens.size() ? tokens.get(next++).text() : "";
    if (!before.isEmpty() && before.get(before.size() - 1).is("cast")) {
      Optional<String> cast = rewrittenCast(inner);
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

  private Optional<String> rewrittenCast(List<Piece> inner) {
    int type = inner.size() - 2;
    return type >= 2 && inner.get(type - 1).is("as")
        ? cast(inner.subList(0, type - 1), inner.get(type).name(), false)
            .or(
                () ->
                    renamed(inner.get(type))
                        .map(
                            name ->
                                "CAST(" + Piece.join(inner.subList(0, type)) + " " + name + ")"))
        : Optional.empty();
  }

  private static Optional<String> renamed(Piece type) {
    return Optional.ofNullable(TYPES.get(type.name()));
  }

  /** Empty if DuckDB casts so itself, perhaps to a {@link #renamed} type. */
  private Optional<String> cast(List<Piece> operand, String type, boolean toArray) {
    String sql = Piece.join(operand);
    Matcher number = CONSTANT_NUMBER.matcher(sql);
    boolean isValue = operand.size() == 1 && operand.get(0).isParenthesized();
    if ((type.equals("numeric") || (type.equals("decimal") && isValue))
        && !toArray
        && number.matches()) {
      // Drivers write their values so. PostgreSQL keeps every digit, and DuckDB only three.
      return Optional.of(
          "(" + Constants.ofText(WireType.of(PgType.NUMERIC), number.group(2)) + ")");
    }
    Optional<String> hex =
        operand.get(0).string().filter(text -> text.matches("\\\\x\\p{XDigit}*+"));
    if (type.equals("bytea") && !toArray && operand.size() == 1 && hex.isPresent()) {
      // DuckDB would take only the first two digits for a byte.
      return Optional.of(Constants.ofText(WireType.of(PgType.BYTEA), hex.get()));
    }
    boolean isColumn = !operand.get(operand.size() - 1).name().isEmpty();
    return lookups.cast(sql, type, isColumn).map(this::counted);
  }

  private String counted(String sql) {
    growth += sql.length();
    if (growth > MOST_GROWTH) {
      throw new TarnException(
          ErrorCode.LIMIT_EXCEEDED, "The statement calls too many of the catalog's functions");
    }
    return sql;
  }

  /** {@code '{1,2}'} as a list. Its items are numbers if they all look so and no cast follows. */
  private static Optional<String> list(Piece literal, boolean asText) {
    return literal
        .string()
        .filter(text -> text.startsWith("{") && text.endsWith("}"))
        .map(ArrayText::items)
        .map(
            items -> {
              boolean numbers =
                  !asText
                      && items.stream().allMatch(i -> i == null || i.matches("-?\\d+(\\.\\d+)?"));
              return items.stream()
                  .map(item -> item == null ? "NULL" : numbers ? item : Values.quote(item))
                  .collect(joining(", ", "[", "]"));
            });
  }

  /** The pieces between one pair of brackets. */
  private final class Level {
    private static final Piece NOTHING = new Piece("", "", null, null);

    private final List<Piece> in;
    private final List<Piece> out = new ArrayList<>();
    private int position;
    private String clause = "";

    Level(List<Piece> pieces) {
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
              || (piece.name().equals(SystemTables.PG_CATALOG)
                  && !named.name().startsWith("pg_"))) {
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
          && ahead(1).isParenthesized()
          && replace(2, requireNonNull(ahead(1).items()).stream().collect(joining()) + " ");
    }

    private boolean collation() {
      return readsCatalog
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
          hasDigits ? Optional.empty() : cast(operand, ahead(2).name(), toArray);
      if (cast.isEmpty()) {
        // Kept as one piece, so that a cast after it finds its whole operand.
        out.add(new Piece(ahead(0).space(), "::", null, null));
        Optional<String> name = hasDigits ? Optional.empty() : renamed(ahead(2));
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
        Optional<String> items = list(ahead(1), false);
        return items.isPresent() && replace(2, ahead(0).text() + "(" + items.get() + ")");
      }
      boolean isCast = ahead(1).is(":") && ahead(2).is(":") && ahead(4).text().equals("[]");
      boolean isCompared = readsCatalog && behind().is("=");
      if (ahead(0).isParenthesized()
          && !behind().name().isEmpty()
          && !NOT_A_FUNCTION.contains(behind().word())) {
        return false;
      }
      Optional<String> items = isCast || isCompared ? list(ahead(0), isCast) : Optional.empty();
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
      if (!readsCatalog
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
      if (callee.name().isEmpty() || behind().is(".") || behind().is("as") || ahead(1).is(".")) {
        return false;
      }
      boolean bare = !ahead(1).isParenthesized();
      // Tarn lets a column be named user, which PostgreSQL does not.
      if (bare && callee.is("user") && readsTables && !readsCatalog) {
        return false;
      }
      Optional<String> value =
          bare
              ? functions.keyword(callee.word())
              : functions.call(callee.name(), requireNonNull(ahead(1).items()), readsCatalog);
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
          length,
          "("
              + counted(value.get())
              + ")"
              + (wholeItem ? " AS " + Names.quote(callee.name()) : ""));
    }

    /** The lists of an index's columns count from 0. */
    private boolean subscript() {
      if (!readsCatalog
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
}
