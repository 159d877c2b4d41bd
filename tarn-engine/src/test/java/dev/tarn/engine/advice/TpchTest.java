package dev.tarn.engine.advice;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.type.Values;
import dev.tarn.duckdb.DuckConnection;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.duckdb.Rows;
import dev.tarn.engine.TestWarehouse;
import dev.tarn.engine.routing.Answer;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** TPC-H's 22 queries beside plain DuckDB: on tables, on recommended views, and on stale ones. */
class TpchTest {
  private static final double SCALE = Double.parseDouble(System.getProperty("tpch.scale", "0.01"));

  @TempDir Path folder;
  private TestWarehouse warehouse;
  private DuckConnection plain;

  @Test
  void everyQueryGivesPlainDuckDbsAnswer() throws IOException {
    try (TestWarehouse opened = new TestWarehouse(folder.resolve("warehouse"));
        DuckDb duck = DuckDb.open(folder);
        DuckConnection connection = duck.connect()) {
      warehouse = opened;
      plain = connection;
      for (TpchTable<?> table : TpchTable.getTables()) {
        load(table);
      }
      assertThat(routedQueries()).isEmpty();

      Advice.follow(warehouse);
      List<Integer> routed = routedQueries();
      System.out.println("TPC-H queries routed at scale " + SCALE + ": " + routed);
      assertThat(routed).contains(1, 3, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 18, 19, 22);

      onBoth("DELETE FROM lineitem WHERE l_orderkey % 97 = 0");
      onBoth("UPDATE orders SET o_orderdate = o_orderdate + 200 WHERE o_orderkey % 53 = 0");
      onBoth("UPDATE supplier SET s_nationkey = 7 WHERE s_suppkey % 31 = 0");
      assertThat(routedQueries()).isEqualTo(routed);
    }
  }

  private List<Integer> routedQueries() throws IOException {
    List<Integer> routed = new ArrayList<>();
    for (int number = 1; number <= 22; number++) {
      List<String> statements;
      try (InputStream text = TpchTable.class.getResourceAsStream("queries/q" + number + ".sql")) {
        statements =
            Stream.of(
                    new String(text.readAllBytes(), StandardCharsets.UTF_8)
                        .replaceAll("--.*", "")
                        .split(";", -1))
                .filter(statement -> !statement.isBlank())
                .toList();
      }
      statements.subList(0, statements.size() - 1).forEach(this::onBoth);
      String query = statements.get(statements.size() - 1);
      Answer answer = Answer.of(warehouse, query);
      try (Rows rows = plain.query(query)) {
        answer.assertSameAs(Answer.of(rows, List.of()), "query " + number);
      }
      if (answer.isRouted()) {
        routed.add(number);
      }
    }
    return routed;
  }

  private <E extends TpchEntity> void load(TpchTable<E> table) throws IOException {
    Path file = folder.resolve(table.getTableName() + ".tbl");
    List<String> lines = new ArrayList<>();
    table
        .createGenerator(SCALE, 1, 1)
        .forEach(row -> lines.add(row.toLine().replaceFirst("\\|$", "")));
    Files.write(file, lines);
    String key =
        switch (table.getTableName()) {
          case "lineitem" -> "l_orderkey, l_linenumber";
          case "partsupp" -> "ps_partkey, ps_suppkey";
          default -> table.getColumns().get(0).getColumnName();
        };
    String columns =
        table.getColumns().stream()
            .map(c -> c.getColumnName() + " " + type(c))
            .collect(joining(", "));
    onBoth(
        "CREATE TABLE " + table.getTableName() + " (" + columns + ", PRIMARY KEY (" + key + "))");
    onBoth(
        "INSERT INTO "
            + table.getTableName()
            + " SELECT * FROM read_csv("
            + Values.quote(file.toString())
            + ", delim = '|', header = false, all_varchar = true)");
  }

  private static String type(TpchColumn<?> column) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> "BIGINT";
      case INTEGER -> "INT";
      case DOUBLE -> "DECIMAL(15,2)";
      case DATE -> "DATE";
      case VARCHAR -> "VARCHAR";
    };
  }

  private void onBoth(String statement) {
    warehouse.run(statement);
    plain.execute(statement);
  }
}
