package dev.tarn.server.postgres.dialect;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.type.Values;
import dev.tarn.server.postgres.catalog.CatalogFunctions;
import dev.tarn.server.postgres.type.ArrayText;
import dev.tarn.server.postgres.type.Constants;
import dev.tarn.server.postgres.type.PgType;
import dev.tarn.server.postgres.type.WireType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The casts that DuckDB lacks, or reads otherwise than PostgreSQL. */
final class Casts {
  static final Pattern HEX = Pattern.compile("\\\\x\\p{XDigit}*+");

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

  private final Optional<CatalogFunctions> catalog;

  Casts(Optional<CatalogFunctions> catalog) {
    this.catalog = catalog;
  }

  /** What takes the place of a {@code CAST} with these pieces in its brackets, if anything. */
  Optional<String> spelledOut(List<Piece> inner) {
    int as = inner.stream().map(Piece::word).toList().lastIndexOf("as");
    if (as < 1 || as + 2 >= inner.size()) {
      return Optional.empty();
    }
    List<Piece> operand = inner.subList(0, as);
    List<Piece> type = inner.subList(as + 1, inner.size() - 1);
    boolean toArray = type.get(type.size() - 1).text().equals("[]");
    Optional<String> whole =
        type.size() == 1 ? of(operand, type.get(0).name(), false) : Optional.empty();
    Optional<String> items = toArray && as == 1 ? list(operand.get(0), true) : Optional.empty();
    Optional<String> name =
        type.size() == (toArray ? 2 : 1)
            ? renamed(type.get(0)).map(own -> toArray ? own + "[]" : own)
            : Optional.empty();
    if (whole.isPresent() || (items.isEmpty() && name.isEmpty())) {
      return whole;
    }
    return Optional.of(
        "CAST(" + items.orElse(Piece.join(operand)) + " AS " + name.orElse(Piece.join(type)) + ")");
  }

  static Optional<String> renamed(Piece type) {
    return Optional.ofNullable(TYPES.get(type.name()));
  }

  /** Empty if DuckDB casts so itself, perhaps to a {@link #renamed} type. */
  Optional<String> of(List<Piece> operand, String type, boolean toArray) {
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
    if (type.equals("bytea") && !toArray && operand.size() == 1) {
      Optional<String> bytes = bytes(operand.get(0));
      if (bytes.isPresent()) {
        return bytes;
      }
    }
    boolean isColumn = !operand.get(operand.size() - 1).name().isEmpty();
    return catalog.flatMap(functions -> functions.cast(sql, type, isColumn));
  }

  /** {@code '{1,2}'} as a list. Its items are numbers if they all look so and no cast follows. */
  static Optional<String> list(Piece literal, boolean asText) {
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

  /** {@code '\x00ff'} as bytes. DuckDB would take only the first two digits for one. */
  static Optional<String> bytes(Piece literal) {
    return literal
        .string()
        .filter(HEX.asMatchPredicate())
        .map(hex -> Constants.ofText(WireType.of(PgType.BYTEA), hex));
  }
}
