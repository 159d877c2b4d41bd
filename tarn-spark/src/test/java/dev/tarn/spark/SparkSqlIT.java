package dev.tarn.spark;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Spark SQL as another engine on Tarn's tables. */
class SparkSqlIT {
  private static final String COLUMNS = "id, site, yr, amount, seen";
  private static final String DEFINED =
      "id BIGINT, site STRING, yr INT, amount DECIMAL(12,2), seen TIMESTAMP";

  /** The key, then the partitioning. */
  private static final Map<String, String> LAYOUTS =
      Map.of(
          "bucket", "PRIMARY KEY (id))",
          "columns", "PRIMARY KEY (site, id))",
          "parts", "PRIMARY KEY (id)) PARTITIONED BY (truncate(1, site), month(seen))",
          "ranges", "PRIMARY KEY (yr, id)) PARTITION BY RANGE (yr) " + ranges(),
          "nested",
              "PRIMARY KEY (site, yr, id)) PARTITION BY HASH (id) PARTITIONS 2,"
                  + " HASH (site, yr) PARTITIONS 2, RANGE (yr) "
                  + ranges());

  private static final Map<String, String> DELETE_MODES =
      Map.of(
          "vector", "'format-version' = '3'",
          "partition", "'write.delete.granularity' = 'partition'",
          "file", "'write.delete.granularity' = 'file'");

  @TempDir static Path folder;
  private static TarnSql tarn;
  private static SparkSqlProcess spark;

  @BeforeAll
  static void start() throws IOException {
    tarn = new TarnSql(folder.resolve("warehouse"));
    spark = new SparkSqlProcess(folder.resolve("warehouse"), folder);
  }

  @AfterAll
  static void stop() {
    spark.close();
    tarn.close();
  }

  @Test
  void readsEveryLayoutInEveryDeleteMode() {
    List<String> tables = new ArrayList<>();
    for (String layout : LAYOUTS.keySet()) {
      for (String mode : DELETE_MODES.keySet()) {
        tables.add(create(layout + "_" + mode, layout, DELETE_MODES.get(mode)));
      }
    }
    for (String table : List.of("bucket_vector", "columns_partition", "parts_file")) {
      tarn.run(
          "ALTER TABLE " + table + " SET TBLPROPERTIES ('bucket.num' = '3')",
          "UPSERT INTO " + table + " " + rows(50, 120, 7),
          "CHECKPOINT " + table);
    }
    Map<String, String> logs =
        Map.of(
            "sticky", "'bucket.num' = '2'",
            "cyclic", "'client.writer.bucket.no-key-assigner' = 'round_robin'",
            "hashed", "'bucket.key' = 'site,yr'");
    logs.forEach(
        (table, property) -> {
          tarn.run(
              "CREATE TABLE " + table + " (" + DEFINED + ") WITH (" + property + ")",
              "INSERT INTO " + table + " " + rows(0, 100, 1),
              "CHECKPOINT " + table);
          tables.add(table);
        });

    assertThat(tarn.run("SELECT DISTINCT content FROM sys.files")).hasSize(3);
    for (String filter : List.of("true", "id IN (7, 60) AND site = 'south' AND yr > 2020")) {
      Function<String, String> all =
          prefix ->
              tables.stream()
                  .map(t -> "SELECT '" + t + "', " + COLUMNS + " FROM " + prefix + t)
                  .collect(joining(" UNION ALL ", "SELECT * FROM (", ") WHERE " + filter));
      assertThat(spark.run(all.apply("tarn.public.")))
          .hasSizeGreaterThanOrEqualTo(tables.size())
          .isEqualTo(tarn.run(all.apply("")));
    }
    assertSameRows("id, _bucket, _offset", "cyclic");
  }

  @Test
  void readsEveryTypeAndChangedColumns() {
    tarn.run(
        """
        CREATE TABLE typed (id INT PRIMARY KEY, b BOOLEAN, t TINYINT, s SMALLINT, l BIGINT, f FLOAT,
          d DOUBLE, small DECIMAL(7,2), middle DECIMAL(18,4), big DECIMAL(38,10), words STRING,
          bytes BINARY, born DATE, wall TIMESTAMP, instant TIMESTAMPTZ, u UUID, j JSON,
          numbers INT[], tags STRING[])""",
        """
        INSERT INTO typed VALUES (1, true, -128, 32767, -9223372036854775807, 1.5, 'NaN', -12345.67,
          1.0001, -1234567890123456789012345678.0123456789, 'žluť', unhex('00ff'), DATE '1500-02-03',
          TIMESTAMP '1969-12-31 23:59:59.999999', TIMESTAMPTZ '2026-01-02 03:04:05+02',
          'f81d4fae-7dec-11d0-a765-00a0c91e6bf6', '{"a":1}', [1, NULL], [])""",
        "INSERT INTO typed (id) VALUES (2), (3)",
        "CHECKPOINT typed",
        "ALTER TABLE typed ADD COLUMN later STRING DEFAULT 'none'",
        "ALTER TABLE typed RENAME COLUMN words TO renamed",
        "ALTER TABLE typed ALTER COLUMN s TYPE BIGINT",
        "ALTER TABLE typed DROP COLUMN b",
        "UPDATE typed SET later = 'set', tags = ['a', NULL], s = 5000000000 WHERE id = 3",
        "CHECKPOINT typed");

    assertSameRows(
        "id, t, s, l, f, d, small, middle, big, renamed, bytes, born, wall, instant, u, j, numbers,"
            + " tags, later",
        "typed");
  }

  @Test
  void readsAViewsRowsWithTheQueryInItsProperties() {
    create("sales", "bucket", DELETE_MODES.get("vector"));
    Map<String, String> views =
        Map.of(
            "grouped",
            """
            SELECT upper(site) AS "the `site`", count(*) AS n, sum(amount) AS total, max(seen) AS last,
              avg(id) AS mean, count(DISTINCT yr) AS years, bool_and(id < 99) AS early
            FROM sales GROUP BY site""",
            "copies",
            "SELECT site, yr FROM sales",
            "nothing",
            "SELECT count(*) AS n, min(id) AS least FROM sales WHERE id < 0");
    spark.run("USE tarn");
    views.forEach(
        (view, query) -> {
          tarn.run(
              "CREATE ANALYTICAL VIEW " + view + " AS " + query,
              "REFRESH ANALYTICAL VIEW " + view,
              "CHECKPOINT " + view);
          String property =
              spark.run("SHOW TBLPROPERTIES public." + view + " ('tarn.view.sql.spark')").get(0);

          assertThat(spark.run(property.substring(property.indexOf('|') + 1)))
              .isNotEmpty()
              .isEqualTo(tarn.run("FROM " + view));
        });
  }

  @ParameterizedTest
  @CsvSource({
    "bucket, vector, merge-on-read",
    "nested, partition, merge-on-read",
    "columns, file, copy-on-write"
  })
  void tarnGoesOnAfterSparksMergeAndRewrite(String layout, String mode, String mergeMode) {
    String table = "merged_" + layout;
    String view = table + "_by_site";
    create(table, layout, DELETE_MODES.get(mode) + ", 'write.merge.mode' = '" + mergeMode + "'");
    tarn.run(
        "CREATE ANALYTICAL VIEW " + view + " AS " + bySite(table),
        "REFRESH ANALYTICAL VIEW " + view);
    // The same changes, on a table that only Tarn writes.
    String twin = create("twin_" + layout, layout, DELETE_MODES.get(mode));

    spark.run(
        """
        MERGE INTO tarn.public.%s t USING (SELECT id FROM range(80, 130)) s ON t.id = s.id
        WHEN MATCHED AND s.id < 85 THEN DELETE
        WHEN MATCHED THEN UPDATE SET amount = -1
        WHEN NOT MATCHED AND s.id >= 100 THEN INSERT (%s)
          VALUES (s.id, 'north', 2024, 5, TIMESTAMP_NTZ '2026-03-01 00:00:00')"""
            .formatted(table, COLUMNS));
    tarn.run(
        "DELETE FROM " + twin + " WHERE id BETWEEN 80 AND 84",
        "UPDATE " + twin + " SET amount = -1 WHERE id >= 85",
        "INSERT INTO "
            + twin
            + " SELECT i, 'north', 2024, 5, TIMESTAMP '2026-03-01' FROM range(100, 130) r(i)");
    upsertAndCompare(table, twin, view, rows(90, 110, 3));

    assertThat(
            spark.run(
                "CALL tarn.system.rewrite_data_files(table => 'public."
                    + table
                    + "', options => map('rewrite-all', 'true'))"))
        .singleElement()
        .asString()
        .doesNotStartWith("0|");
    upsertAndCompare(table, twin, view, rows(0, 140, 4) + " WHERE i % 3 = 0");

    tarn.run("OPTIMIZE " + table, "VACUUM " + table);
    assertSameRows(COLUMNS, table);
  }

  private static void upsertAndCompare(String table, String twin, String view, String rows) {
    tarn.run(
        "UPSERT INTO " + table + " " + rows,
        "UPSERT INTO " + twin + " " + rows,
        "REFRESH ANALYTICAL VIEW " + view,
        "CHECKPOINT " + table);
    assertThat(tarn.run("FROM " + table)).isEqualTo(tarn.run("FROM " + twin));
    assertThat(tarn.run("FROM " + view)).isEqualTo(tarn.run(bySite(twin)));
    String one = " WHERE id = 127 AND site = 'north' AND yr = 2024";
    assertThat(tarn.run("FROM " + table + one))
        .isNotEmpty()
        .isEqualTo(tarn.run("FROM " + twin + one));
    assertSameRows(COLUMNS, table);
  }

  private static String bySite(String table) {
    return "SELECT site, count(*) AS n, sum(amount) AS total, min(amount) AS least FROM "
        + table
        + " GROUP BY site";
  }

  /** A table with several generations of data files and of deletes. */
  private static String create(String table, String layout, String properties) {
    tarn.run(
        "CREATE TABLE %s (%s, %s WITH (%s)"
            .formatted(table, DEFINED, LAYOUTS.get(layout), properties),
        "INSERT INTO " + table + " " + rows(0, 100, 1),
        "CHECKPOINT " + table,
        "UPSERT INTO " + table + " " + rows(20, 40, 2),
        "CHECKPOINT " + table,
        "DELETE FROM " + table + " WHERE id % 9 = 0",
        "CHECKPOINT " + table);
    return table;
  }

  private static String rows(int from, int to, int generation) {
    return """
        SELECT i, ['north', 'south', 'east'][i %% 3 + 1], 2022 + i %% 4, i * %3$s * 1.25,
          TIMESTAMP '2026-01-31' + INTERVAL (i %% 2 * %3$s) DAY FROM range(%1$s, %2$s) r(i)"""
        .formatted(from, to, generation);
  }

  private static String ranges() {
    return "(PARTITION VALUES < 2024, PARTITION 2024 <= VALUES)";
  }

  private static void assertSameRows(String columns, String table) {
    assertThat(spark.run("SELECT " + columns + " FROM tarn.public." + table))
        .isNotEmpty()
        .isEqualTo(tarn.run("SELECT " + columns + " FROM " + table));
  }
}
