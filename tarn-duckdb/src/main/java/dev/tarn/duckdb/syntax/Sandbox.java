package dev.tarn.duckdb.syntax;

import static dev.tarn.duckdb.syntax.Functions.words;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/**
 * What a client's query may be made of: computation, and nothing that reaches a file or DuckDB's
 * own state. Table names are the caller's to check, since DuckDB takes an unknown one for a file.
 */
public final class Sandbox {
  private static final long LARGEST_SIZE_ARGUMENT = 100_000_000;

  private static final Set<String> EXPRESSIONS =
      words(
          """
          BETWEEN CASE CAST COLLATE COLUMN_REF COMPARISON CONJUNCTION CONSTANT DEFAULT FUNCTION
          LAMBDA OPERATOR PARAMETER POSITIONAL_REFERENCE STAR SUBQUERY TYPE WINDOW
          """);
  private static final Set<String> SOURCES =
      words("BASE_TABLE EMPTY EXPRESSION_LIST JOIN PIVOT SHOW_REF SUBQUERY TABLE_FUNCTION");
  private static final Set<String> TABLE_FUNCTIONS =
      words(
          """
          changes duckdb_keywords generate_series icu_calendar_names json_each json_tree
          pg_timezone_names range repeat repeat_row unnest
          """);

  /**
   * The other functions that do more than compute on their arguments, or that trust raw state. A
   * test holds this to the pinned version's catalog.
   */
  static final Set<String> REFUSED_FUNCTIONS =
      words(
          """
          combine combine_aggr current_connection_id current_query current_query_id current_setting
          current_transaction_id currval finalize format_type get_block_size getvariable
          in_search_path index_key json_deserialize_sql json_serialize_plan json_serialize_sql
          nextval parse_duckdb_log_message pg_get_constraintdef pg_get_viewdef setval stats
          to_aggregate_state variant_bytes_to_variant vector_type write_log
          """);

  /** These make one value of the size asked for, which DuckDB's memory limit does not count. */
  private static final Set<String> SIZED_FUNCTIONS =
      words("array_resize bitstring list_resize lpad repeat rpad");

  private static final Set<String> SERIES = words("generate_series range");

  private Sandbox() {}

  public static void check(QueryTree query) {
    Set<JsonNode> tableCalls = Collections.newSetFromMap(new IdentityHashMap<>());
    TreeWalker.forEachObject(
        query.root(),
        node -> {
          if (node.has("class")) {
            checkExpression(node, tableCalls.contains(node));
          } else if (node.has("cte_map")) {
            node.get("cte_map").path("map").forEach(Sandbox::checkCteName);
          } else if (node.has("sample") && node.has("alias")) {
            checkSource(node);
            tableCalls.add(node.path("function"));
          }
        });
  }

  /** The failure for what a client may not do, given as a phrase such as "read the file x". */
  public static TarnException refusal(String action) {
    return new TarnException(
        ErrorCode.PERMISSION_DENIED,
        "A client of the server may not %s: its queries read only tables and views. Load files with"
            + " COPY FROM STDIN or tarn ingest",
        action);
  }

  private static void checkSource(JsonNode source) {
    String type = source.path("type").asText();
    if (!SOURCES.contains(type)) {
      throw refusal("read from a " + type);
    }
    if (type.equals("SHOW_REF") && !source.path("query").isObject()) {
      throw refusal("use SHOW inside a query");
    }
  }

  // Were DuckDB to scope such a name otherwise than Tarn does, it would take it for a file.
  private static void checkCteName(JsonNode entry) {
    String name = entry.path("key").asText();
    if (name.contains(".")) {
      throw refusal("name a WITH query like a file (" + name + ")");
    }
  }

  private static void checkExpression(JsonNode node, boolean isTableCall) {
    String kind = node.path("class").asText();
    if (!EXPRESSIONS.contains(kind)) {
      throw refusal("use an expression of the kind " + kind);
    }
    if (node.path("export_state").asBoolean()) {
      throw refusal("use EXPORT_STATE");
    }
    String function = Names.fold(node.path("function_name").asText());
    boolean allowed =
        isTableCall
            ? TABLE_FUNCTIONS.contains(function)
            : !REFUSED_FUNCTIONS.contains(function) && !function.startsWith("__internal");
    if (!allowed) {
      throw refusal("call " + function + "()");
    }
    if (!isTableCall && makesHugeValue(function, node.path("arguments"))) {
      throw new TarnException(
          ErrorCode.LIMIT_EXCEEDED,
          "%s() may make a value of at most %,d items here: ask for fewer",
          function,
          LARGEST_SIZE_ARGUMENT);
    }
  }

  private static boolean makesHugeValue(String function, JsonNode arguments) {
    int size =
        SIZED_FUNCTIONS.contains(function)
            ? 1
            : SERIES.contains(function) ? arguments.size() - 1 : -1;
    if (size < 0 || size > 1) {
      return false;
    }
    double start = SERIES.contains(function) && size == 1 ? number(arguments.path(0)) : 0;
    return number(arguments.path(size)) - start > LARGEST_SIZE_ARGUMENT;
  }

  /** Not a number unless the argument is a constant. */
  private static double number(JsonNode argument) {
    return argument.path("expression").path("literal").path("text").asDouble(Double.NaN);
  }
}
