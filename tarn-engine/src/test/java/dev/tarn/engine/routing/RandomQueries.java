package dev.tarn.engine.routing;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Random views over a {@link RandomShop}, and queries that are like them but seldom the same. */
final class RandomQueries {
  private static final String SALES = "sales s";
  private static final List<List<String>> JOINS =
      List.of(
          List.of(SALES, "(SELECT * FROM sales) s", "public.sales AS s"),
          List.of(SALES),
          List.of(SALES),
          List.of("paid_sales s", "(SELECT * FROM sales WHERE paid) s"),
          List.of("sales s JOIN shops h ON s.shop = h.shop", "shops h JOIN sales s USING (shop)"),
          List.of(
              "sales s LEFT JOIN shops h ON s.shop = h.shop",
              "shops h RIGHT JOIN sales s ON h.shop = s.shop"),
          List.of("sales s LEFT JOIN shops h ON s.shop = h.shop AND h.floors > 0"),
          List.of("shops h LEFT JOIN sales s ON s.shop = h.shop"),
          List.of(
              "sales s JOIN shops h ON s.shop = h.shop JOIN regions r ON h.region = r.region",
              "regions r JOIN shops h USING (region) JOIN sales s ON h.shop = s.shop"),
          List.of(
              "sales s LEFT JOIN shops h ON s.shop = h.shop LEFT JOIN regions r ON h.region = r.region"),
          List.of(
              "sales s JOIN shops h ON s.shop = h.shop LEFT JOIN regions r ON h.region = r.region"),
          List.of("sales s JOIN shops h ON s.shop = h.shop JOIN shops g ON g.floors = h.floors"));
  private static final List<String> TIME_KEYS =
      List.of(
          "date_trunc('day', s.sold)",
          "CAST(s.sold AS DATE)",
          "date_trunc('week', s.sold)",
          "date_trunc('month', s.sold)",
          "date_trunc('hour', s.sold)",
          "time_bucket(INTERVAL 1 DAY, s.sold)",
          "year(s.sold)",
          "extract(MONTH FROM s.sold)",
          "strftime(s.sold, '%Y-%m')",
          "dayname(s.sold)",
          "date_trunc('quarter', s.sold)",
          "week(s.sold)");
  private static final List<String> VALUES =
      List.of("s.amt", "s.amt", "s.qty", "s.qty", "s.amt * s.shop", "s.shop");
  private static final List<String> FUNCTIONS =
      List.of("count", "sum", "sum", "avg", "min", "max", "stddev_samp", "var_pop");

  private final Random random;

  /** The parts of a view's query. */
  record Shape(
      List<String> joins, List<String> filters, List<String> keys, List<String> aggregates) {}

  RandomQueries(Random random) {
    this.random = random;
  }

  Shape shape() {
    List<String> joins = pick(JOINS);
    String from = joins.get(0);
    return new Shape(
        joins,
        some(random.nextInt(3) / 2, () -> filter(key(from))),
        some(random.nextInt(5), () -> key(from)),
        some(1 + random.nextInt(5), this::aggregate));
  }

  String view(String name, Shape shape, boolean keyedSales) {
    String from = " FROM " + pick(shape.joins) + where(shape.filters);
    if (random.nextInt(8) == 0) {
      List<String> columns =
          Stream.concat(shape.keys.stream(), Stream.of("s.amt", "s.qty", "s.paid"))
              .distinct()
              .toList();
      return "CREATE ANALYTICAL VIEW " + name + " AS SELECT " + named(columns, "k") + from;
    }
    String keys =
        IntStream.range(0, shape.keys.size()).mapToObj(i -> "k" + i).collect(joining(", "));
    String clauses = "";
    if (!keys.isEmpty() && random.nextBoolean()) {
      clauses =
          "PRIMARY KEY ("
              + keys
              + ") "
              + pick(List.of("", "PARTITION BY HASH (k0) PARTITIONS 2 "))
              + pick(
                  List.of(
                      "", "SEQUENCE COLUMN id STEP SIZE 40", "SEQUENCE COLUMN qty STEP SIZE 3"));
      if (clauses.contains("SEQUENCE") && (!keyedSales || random.nextInt(5) == 0)) {
        clauses += " TBLPROPERTIES ('refresh.mode' = 'sequence')";
      }
    }
    return "CREATE ANALYTICAL VIEW "
        + name
        + " "
        + clauses
        + " AS SELECT "
        + (keys.isEmpty() ? "" : named(shape.keys, "k") + ", ")
        + named(shape.aggregates, "a")
        + from
        + (keys.isEmpty() ? "" : " GROUP BY " + keys)
        + (random.nextInt(6) == 0 ? " HAVING count(*) > 2" : "");
  }

  /** A query that ends in ORDER BY has just one right order. */
  String query(Shape view) {
    String from = random.nextInt(6) == 0 ? pick(pick(JOINS)) : pick(view.joins);
    List<String> available = view.keys.stream().filter(key -> fits(key, from)).toList();
    Supplier<String> key =
        () -> available.isEmpty() || random.nextInt(12) == 0 ? key(from) : vary(pick(available));
    List<String> filters =
        new ArrayList<>(
            view.filters.stream()
                .filter(filter -> fits(filter, from) && random.nextInt(12) > 0)
                .map(this::tighten)
                .toList());
    int spread = available.isEmpty() && random.nextInt(8) > 0 ? 1 : 3;
    filters.addAll(some(random.nextInt(spread), () -> filter(key.get())));
    List<String> keys = some(random.nextInt(spread), key);
    List<String> aggregates =
        some(1 + random.nextInt(3), () -> aggregateLike(pick(view.aggregates), key));
    String rows = " FROM " + from + where(filters);
    if (keys.isEmpty()) {
      return "SELECT " + String.join(", ", aggregates) + rows;
    }
    String groups = String.join(", ", keys);
    String positions =
        IntStream.rangeClosed(1, keys.size()).mapToObj(Integer::toString).collect(joining(", "));
    String select = "SELECT " + named(keys, "k") + ", " + named(aggregates, "a");
    String plain = select + rows + " GROUP BY " + groups;
    return switch (random.nextInt(14)) {
      case 0 ->
          select
              + ", GROUPING("
              + groups
              + ")"
              + rows
              + " GROUP BY "
              + pick(List.of("ROLLUP", "CUBE"))
              + " ("
              + groups
              + ")";
      case 1 ->
          select + rows + " GROUP BY GROUPING SETS ((" + keys.get(0) + "), (" + groups + "), ())";
      case 2 -> plain + " HAVING count(*) > " + random.nextInt(9);
      case 3 ->
          plain + " ORDER BY count(*) DESC, " + positions + " LIMIT 3 OFFSET " + random.nextInt(2);
      case 4 -> "SELECT DISTINCT " + groups + rows;
      case 5 -> "WITH c AS (" + plain + ") SELECT * FROM c WHERE k0 IS NOT NULL";
      case 6 -> plain + " UNION ALL " + select + rows + " GROUP BY ALL";
      case 7 ->
          select
              + ", rank() OVER (ORDER BY count(*)), sum(count(*)) OVER ()"
              + rows
              + " GROUP BY "
              + positions;
      case 8 -> "WITH sales AS (SELECT * FROM sales WHERE id % 2 = 0) " + plain;
      case 9 ->
          "SELECT * FROM (SELECT "
              + groups
              + ", "
              + String.join(", ", aggregates)
              + rows
              + " GROUP BY ALL)";
      case 10 -> plain + " HAVING count(*) * 9 > (SELECT count(*)" + rows + ")";
      // Aliases that hide columns, or that columns hide.
      case 11 ->
          "SELECT "
              + keys.get(0)
              + " AS kind, count(*) AS qty"
              + rows
              + " GROUP BY 1 HAVING qty > 1 ORDER BY qty, kind";
      case 12 -> "SELECT " + groups + rows;
      default -> plain;
    };
  }

  private static boolean fits(String expr, String from) {
    return (!expr.contains("h.") || from.contains("shops h"))
        && (!expr.contains("r.") || from.contains("regions r"));
  }

  private String key(String from) {
    List<String> keys =
        new ArrayList<>(
            List.of(
                "s.shop",
                "s.shop",
                "s.kind",
                "s.kind",
                "s.paid",
                "s.qty",
                "s.amt > 0",
                pick(TIME_KEYS),
                pick(TIME_KEYS.subList(0, 6))));
    Stream.of("h.region", "h.region", "h.shop", "h.floors", "r.zone")
        .filter(key -> fits(key, from))
        .forEach(keys::add);
    return pick(keys);
  }

  private String vary(String key) {
    if (random.nextBoolean()) {
      return key;
    }
    if (key.contains("sold")) {
      return pick(TIME_KEYS);
    }
    return isText(key)
        ? pick(List.of("upper(" + key + ")", "coalesce(" + key + ", '?')"))
        : isWhole(key) ? key + " % 2" : "NOT (" + key + ")";
  }

  private String filter(String key) {
    if (key.contains("sold")) {
      String bound =
          pick(
              List.of(
                  "'2026-01-01'",
                  "DATE '2026-02-01'",
                  "TIMESTAMP '2026-03-09'",
                  "'2026-01-31 23:59:59.999999'",
                  "TIMESTAMP '2026-03-08 12:00:00'",
                  "TIMESTAMPTZ '2026-03-30 00:00:00Z'"));
      return "s.sold " + pick(List.of(">=", ">=", "<", "<", ">", "<=")) + " " + bound;
    }
    List<String> tests =
        isText(key)
            ? List.of(
                "= 'a'",
                "IN ('a', 'b', 'north')",
                "<> 'south'",
                "IS NULL",
                "IS NOT NULL",
                "LIKE '%t%'",
                "> 'a'")
            : isWhole(key)
                ? List.of(
                    "> 1",
                    ">= 1",
                    "< 4",
                    "BETWEEN 1 AND 4",
                    "IN (0, 1, 2)",
                    "= 1",
                    "IS NOT NULL",
                    "> 0.5",
                    "NOT IN (3, 5)")
                : List.of("", "IS NOT NULL", "IS NOT TRUE");
    return "(" + key + ") " + pick(tests);
  }

  // Sometimes the result implies the view's filter, and sometimes it only seems to.
  private String tighten(String filter) {
    return switch (random.nextInt(8)) {
      case 0 ->
          filter
              .replace("> 1", "> 2")
              .replace("< 4", "<= 3")
              .replace("IN (0, 1, 2)", "IN (1, 2)")
              .replace(", 'b', ", ", ");
      case 1 ->
          filter.replace("> 1", ">= 1").replace("< 4", "<= 4").replace("IN (0, 1, 2)", "IN (2, 3)");
      default -> filter;
    };
  }

  private String aggregate() {
    return switch (random.nextInt(12)) {
      case 0, 1 -> "count(*)";
      case 2 -> "count(DISTINCT " + pick(List.of("s.kind", "s.qty")) + ")";
      case 3 ->
          pick(
              List.of(
                  "bool_and(s.paid)",
                  "bool_or(s.qty > 4)",
                  "count_if(s.paid)",
                  "max(s.sold)",
                  "min(s.kind)"));
      case 4 -> pick(FUNCTIONS) + "(" + pick(VALUES) + ") FILTER (WHERE s.qty > 2)";
      default -> pick(FUNCTIONS) + "(" + pick(VALUES) + ")";
    };
  }

  private String aggregateLike(String stored, Supplier<String> keys) {
    String key = keys.get();
    boolean simple =
        stored.matches("(sum|avg|min|max|var_pop)\\([^()]*\\)")
            && !stored.contains("sold")
            && !stored.contains("kind");
    String value = simple ? stored.substring(stored.indexOf('(') + 1, stored.length() - 1) : "";
    String function = stored.substring(0, stored.indexOf('('));
    return switch (random.nextInt(simple ? 16 : 11)) {
      case 0 -> pick(List.of("count(*)", "count(s.id)"));
      case 1 -> pick(List.of("min(", "max(", "count(", "count(DISTINCT ")) + key + ")";
      case 2 -> isWhole(key) ? pick(FUNCTIONS) + "(" + key + ")" : stored;
      case 3 -> "count(*) FILTER (WHERE " + filter(key) + ")";
      case 4 -> random.nextInt(4) == 0 ? aggregate() : stored;
      case 11 -> stored + " FILTER (WHERE " + filter(key) + ")";
      case 12 ->
          function
              + "(CASE WHEN "
              + filter(key)
              + " THEN "
              + value
              + pick(List.of("", " ELSE 0", " ELSE 0.25"))
              + " END)";
      case 13 -> pick(List.of("avg(", "sum(", "count(")) + value + ")";
      case 14 -> stored + " / nullif(count(*), 0)";
      default -> stored;
    };
  }

  private static boolean isText(String key) {
    return key.matches(".*(kind|region|zone).*");
  }

  private static boolean isWhole(String key) {
    return key.matches("[a-z]\\.(shop|qty|floors)( % 2)?");
  }

  private static String named(List<String> exprs, String prefix) {
    return IntStream.range(0, exprs.size())
        .mapToObj(i -> exprs.get(i) + " AS " + prefix + i)
        .collect(joining(", "));
  }

  private static String where(List<String> filters) {
    return filters.isEmpty() ? "" : " WHERE " + String.join(" AND ", filters);
  }

  private static List<String> some(int count, Supplier<String> next) {
    return Stream.generate(next).limit(count).distinct().toList();
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
