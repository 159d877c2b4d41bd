package dev.tarn.engine.routing;

import static java.util.stream.Collectors.joining;

import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Random tables of sales, shops and regions, and random changes to them. */
final class RandomShop {
  private static final List<String> MEASURE_TYPES =
      List.of(
          "TINYINT",
          "SMALLINT",
          "INT",
          "BIGINT",
          "DECIMAL(4,1)",
          "DECIMAL(12,2)",
          "DECIMAL(28,6)",
          "DOUBLE",
          "FLOAT");

  private final Random random;
  private final boolean keyed;
  private final String timeType;
  private int nextId;

  RandomShop(Random random) {
    this.random = random;
    this.keyed = random.nextInt(6) > 0;
    this.timeType = pick("TIMESTAMP", "TIMESTAMP", "TIMESTAMPTZ", "DATE");
  }

  boolean isKeyed() {
    return keyed;
  }

  List<String> create() {
    return List.of(
        String.format(
            Locale.ROOT,
            "CREATE TABLE sales (id BIGINT %s, shop INT, kind STRING, sold %s, qty %s, amt %s, paid BOOLEAN, note STRING)"
                + " %s WITH ('bucket.num' = '%d')",
            keyed ? "PRIMARY KEY" : "NOT NULL",
            timeType,
            MEASURE_TYPES.get(random.nextInt(4)),
            MEASURE_TYPES.get(random.nextInt(MEASURE_TYPES.size())),
            pick("", "", "PARTITIONED BY (kind)"),
            1 + random.nextInt(3)),
        "CREATE TABLE shops (shop INT PRIMARY KEY, region STRING, floors INT)",
        "CREATE TABLE regions (code INT PRIMARY KEY, region STRING, zone STRING)",
        "CREATE VIEW paid_sales AS SELECT * FROM sales WHERE paid",
        "INSERT INTO shops VALUES " + values(5, this::shop),
        "INSERT INTO regions VALUES " + values(4, this::region),
        insertSales(150));
  }

  String change() {
    String some =
        pick(
            "id % 17 = " + random.nextInt(17),
            "id = " + random.nextInt(nextId + 1),
            "id > " + (nextId - 6),
            "shop = " + random.nextInt(7) + " AND kind = 'a'");
    return switch (random.nextInt(keyed ? 20 : 9)) {
      case 0, 1 -> insertSales(1 + random.nextInt(12));
      case 2 -> "UPSERT INTO shops VALUES " + shop(random.nextInt(7));
      case 3 -> "DELETE FROM shops WHERE shop = " + random.nextInt(7);
      case 4 -> "UPSERT INTO regions VALUES " + region(random.nextInt(6));
      case 5 -> "DELETE FROM regions WHERE code = " + random.nextInt(6);
      case 6 -> "CHECKPOINT";
      case 7 -> "OPTIMIZE " + pick("sales", "sales", "shops");
      case 8 ->
          random.nextInt(5) == 0
              ? "TRUNCATE sales; " + insertSales(120)
              : "VACUUM " + pick("sales", "shops");
      case 9, 10 -> "DELETE FROM sales WHERE " + some;
      case 11, 12 -> "UPDATE sales SET amt = " + amount() + " WHERE " + some;
      case 13 -> "UPDATE sales SET kind = " + kind() + ", qty = NULL WHERE " + some;
      case 14 -> "UPDATE sales SET sold = " + time() + ", paid = NOT paid WHERE " + some;
      case 15 ->
          "UPDATE sales SET id = -id - 1 WHERE id >= 0 AND -id - 1 NOT IN (SELECT id FROM sales) AND "
              + some;
      case 16 ->
          "DELETE FROM sales WHERE id = (SELECT arg_"
              + pick("max", "min")
              + "(id, (amt, id)) FROM sales WHERE amt IS NOT NULL)";
      case 17 -> "UPDATE sales SET note = 'touched' WHERE " + some;
      default -> "UPSERT INTO sales VALUES " + sale(random.nextInt(nextId + 1) - 1);
    };
  }

  private String insertSales(int count) {
    return "INSERT INTO sales VALUES " + values(count, unused -> sale(nextId++));
  }

  private String sale(int id) {
    return Stream.of(
            id,
            orNull(random.nextInt(7)),
            kind(),
            time(),
            orNull(random.nextInt(9) - 2),
            amount(),
            orNull(random.nextBoolean()),
            "'n'")
        .map(String::valueOf)
        .collect(joining(", ", "(", ")"));
  }

  private String shop(int shop) {
    return "(" + shop + ", " + regionName() + ", " + orNull(random.nextInt(3)) + ")";
  }

  // Two rows may share a region, so that a join multiplies rows.
  private String region(int code) {
    return "(" + code + ", " + regionName() + ", " + pick("'x'", "'y'") + ")";
  }

  private String regionName() {
    return pick("'north'", "'south'", "'east'", "NULL");
  }

  private String kind() {
    return pick("'a'", "'a'", "'b'", "'c'", "''", "NULL");
  }

  private String amount() {
    return orNull((random.nextInt(200) - 80) / 2.0);
  }

  // Around a new year and a change of clocks, and often right on an edge.
  private String time() {
    LocalDate day =
        LocalDate.parse(pick("2025-12-27", "2026-01-29", "2026-03-05", "2026-03-27"))
            .plusDays(random.nextInt(7));
    return orNull(
        "'"
            + day
            + (timeType.equals("DATE")
                ? ""
                : " "
                    + pick(
                        "00:00:00", "00:00:00.000001", "04:30:00", "12:00:00", "23:59:59.999999"))
            + "'");
  }

  private String orNull(Object value) {
    return random.nextInt(8) == 0 ? "NULL" : value.toString();
  }

  private static String values(int count, IntFunction<String> row) {
    return IntStream.range(0, count).mapToObj(row).collect(joining(", "));
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
