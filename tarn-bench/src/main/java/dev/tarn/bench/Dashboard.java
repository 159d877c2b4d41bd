package dev.tarn.bench;

import dev.tarn.duckdb.Rows;
import dev.tarn.engine.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table of sales, the views on it, and the queries of a dashboard. */
final class Dashboard {
  static final String TABLE =
      "CREATE TABLE sales (id BIGINT PRIMARY KEY, region STRING, channel STRING, product INT, amount DECIMAL(12,2), quantity INT, sold_at TIMESTAMP)";

  static final List<String> VIEWS =
      List.of(
          "CREATE ANALYTICAL VIEW daily AS SELECT sold_at::DATE AS day, region, channel, count(*) AS n, sum(amount) AS amount, sum(quantity) AS quantity, avg(amount) AS mean FROM sales GROUP BY ALL",
          "CREATE ANALYTICAL VIEW products AS SELECT product, count(*) AS n, sum(amount) AS amount, sum(quantity) AS quantity FROM sales GROUP BY ALL");

  static final List<String> QUERIES =
      List.of(
          "SELECT count(*), sum(amount) FROM sales",
          "SELECT region, sum(amount) FROM sales GROUP BY 1 ORDER BY 1",
          "SELECT date_trunc('month', sold_at) AS month, count(*), sum(amount) FROM sales GROUP BY 1 ORDER BY 1",
          "SELECT channel, avg(amount) FROM sales WHERE region = 'north' GROUP BY 1 ORDER BY 1",
          "SELECT sold_at::DATE AS day, sum(quantity) FROM sales WHERE sold_at >= '2026-07-01' GROUP BY 1 ORDER BY 1",
          "SELECT product, sum(amount) AS revenue FROM sales GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10");

  private static final int LOAD_ROWS = 5_000_000;

  private Dashboard() {}

  /** Rows of a table that holds a year of sales in {@code total} rows, in the order of time. */
  static String rows(long from, long to, long total) {
    return String.format(
        Locale.ROOT,
        """
        SELECT i AS id,
          ['north', 'south', 'east', 'west', 'central', 'coast', 'islands', 'overseas'][1 + (hash(i) %% 8)::INT] AS region,
          ['shop', 'web', 'phone'][1 + (hash(i) // 8 %% 3)::INT] AS channel,
          (hash(i) // 32 %% 1000)::INT AS product,
          ((hash(i) // 65536 %% 100000)::INT * 0.01)::DECIMAL(12,2) AS amount,
          1 + (hash(i) // 1024 %% 20)::INT AS quantity,
          make_timestamp(1767225600000000 + i * (31536000000000 // %d)) AS sold_at
        FROM range(%d, %d) AS t(i)""",
        total,
        from,
        to);
  }

  static void load(Session session, long rows) {
    for (long from = 0; from < rows; from += LOAD_ROWS) {
      session.execute("INSERT INTO sales " + rows(from, Math.min(rows, from + LOAD_ROWS), rows));
    }
  }

  static List<List<@Nullable Object>> answer(Session session, String query) {
    return read(session.execute(query));
  }

  static List<List<@Nullable Object>> read(Rows result) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    try (result) {
      while (result.next()) {
        rows.add(IntStream.range(0, result.columns().size()).mapToObj(result::value).toList());
      }
    }
    return rows;
  }
}
