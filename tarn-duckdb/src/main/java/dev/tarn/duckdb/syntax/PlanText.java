package dev.tarn.duckdb.syntax;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.core.table.Names;
import dev.tarn.duckdb.DuckConnection;
import dev.tarn.duckdb.Rows;
import java.util.List;
import java.util.regex.Pattern;

/** DuckDB's plan for a query, as an indented list of operators. */
public final class PlanText {
  // Delete masks are constants in the plan, one character for each row of a file.
  private static final Pattern MASK = Pattern.compile("'[01]{32,}+'(::BIT)?");
  private static final int DETAIL_LENGTH = 160;

  private PlanText() {}

  public static String of(DuckConnection connection, String sql) {
    StringBuilder text = new StringBuilder();
    try (Rows rows = connection.query("EXPLAIN (FORMAT JSON) " + sql)) {
      while (rows.next()) {
        SqlParser.read(rows.value(1)).forEach(operator -> append(operator, 0, text));
      }
    }
    return text.toString().stripTrailing();
  }

  private static void append(JsonNode operator, int depth, StringBuilder text) {
    text.append("  ".repeat(depth)).append(operator.path("name").asText().strip());
    for (String key : List.of("Join Type", "Conditions", "Aggregates", "Expression", "Filters")) {
      JsonNode detail = operator.path("extra_info").path(key);
      String value =
          detail.isArray() ? String.join(", ", SqlParser.strings(detail)) : detail.asText();
      if (!value.isEmpty()) {
        value = MASK.matcher(value).replaceAll("deletes").replace('\n', ' ');
        text.append("  ").append(Names.fold(key)).append(": ");
        text.append(
            value.length() > DETAIL_LENGTH ? value.substring(0, DETAIL_LENGTH) + "..." : value);
      }
    }
    text.append('\n');
    operator.path("children").forEach(child -> append(child, depth + 1, text));
  }
}
