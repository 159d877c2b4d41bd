package dev.tarn.duckdb.syntax;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.core.scan.Filter;
import dev.tarn.core.scan.Filter.Comparison;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableName;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import dev.tarn.duckdb.DuckConnection;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.duckdb.DuckTypes;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Learns what a query needs of each table from DuckDB's own plan, which has already typed the
 * constants and pushed conditions through joins, views and CTEs.
 */
public final class PlanFilters {
  // The others could use the stand-in tables' emptiness, or hide conditions from the scans.
  private static final String KEEP_OPTIMIZERS =
      "('expression_rewriter', 'filter_pushdown', 'filter_pullup', 'cte_inlining')";

  private static final Map<String, Comparison> COMPARISONS =
      Map.of(
          "COMPARE_EQUAL", Comparison.EQUAL,
          "COMPARE_NOTEQUAL", Comparison.NOT_EQUAL,
          "COMPARE_LESSTHAN", Comparison.LESS,
          "COMPARE_LESSTHANOREQUALTO", Comparison.LESS_OR_EQUAL,
          "COMPARE_GREATERTHAN", Comparison.GREATER,
          "COMPARE_GREATERTHANOREQUALTO", Comparison.GREATER_OR_EQUAL);

  private final DuckConnection planner;

  /** Takes a connection of {@link DuckDb#planning}, on which each table is an empty stand-in. */
  public PlanFilters(DuckConnection planner) {
    this.planner = planner;
    Object others =
        planner.value(
            "SELECT string_agg(name, ',') FROM duckdb_optimizers() WHERE name NOT IN "
                + KEEP_OPTIMIZERS);
    planner.execute("SET disabled_optimizers = " + Values.quote(String.valueOf(others)));
  }

  /** A filter that all rows that a query needs of a table will pass, and the columns it reads. */
  public record Need(Filter filter, Set<Column> columns) {}

  /** What the query needs, for those tables where that is known. */
  public Map<TableName, Need> of(String sql, Map<TableName, List<Column>> tables) {
    String plan =
        String.valueOf(
            planner.value(
                "SELECT json_serialize_plan(" + Values.quote(sql) + ", optimize := true)"));
    Map<TableName, List<Filter>> scans = new HashMap<>();
    Map<TableName, Set<Column>> read = new HashMap<>();
    TreeWalker.forEachObject(
        SqlParser.read(plan),
        node -> {
          JsonNode table = node.path("function_data");
          TableName name =
              new TableName(table.path("schema").asText(), table.path("table").asText());
          List<Column> columns = tables.get(name);
          if (columns != null && node.path("type").asText().equals("LOGICAL_GET")) {
            scans.computeIfAbsent(name, unused -> new ArrayList<>()).add(scanFilter(node, columns));
            read.computeIfAbsent(name, unused -> new HashSet<>())
                .addAll(scanColumns(node, columns));
          }
        });
    Map<TableName, Need> needs = new HashMap<>();
    scans.forEach(
        (name, uses) -> needs.put(name, new Need(anyOf(uses), requireNonNull(read.get(name)))));
    return needs;
  }

  private static List<Column> scanColumns(JsonNode scan, List<Column> columns) {
    return scan.path("column_indexes")
        .valueStream()
        .map(entry -> entry.get("index"))
        // The others are virtual, such as the row's id.
        .filter(index -> index.canConvertToInt() && index.asInt() < columns.size())
        .map(index -> columns.get(index.asInt()))
        .toList();
  }

  private static Filter scanFilter(JsonNode scan, List<Column> columns) {
    List<Filter> terms = new ArrayList<>();
    for (JsonNode entry : scan.path("table_filters").path("filters")) {
      long index = entry.get("key").asLong();
      if (scan.path("table_filters_by_projection").asBoolean()) {
        index = scan.get("column_indexes").get((int) index).get("index").asLong();
      }
      if (index >= 0 && index < columns.size()) {
        terms.add(filter(entry.get("value"), columns.get((int) index)));
      }
    }
    return allOf(terms);
  }

  private static Filter filter(JsonNode node, Column column) {
    List<Filter> children =
        node.path("child_filters").valueStream().map(child -> filter(child, column)).toList();
    return switch (node.path("filter_type").asText().replace("LEGACY_", "")) {
      case "CONJUNCTION_AND" -> allOf(children);
      case "CONJUNCTION_OR" -> anyOf(children);
      case "OPTIONAL_FILTER" -> filter(node.path("child_filter"), column);
      case "IS_NULL" -> new Filter.IsNull(column);
      case "IS_NOT_NULL" -> new Filter.IsNotNull(column);
      case "CONSTANT_COMPARISON" -> {
        Comparison comparison = COMPARISONS.get(node.get("comparison_type").asText());
        Object value = value(node.get("constant"), column.type());
        yield comparison == null || value == null
            ? Filter.ALL
            : new Filter.Compare(column, comparison, value);
      }
      case "IN_FILTER" -> {
        List<Object> values = new ArrayList<>();
        for (JsonNode constant : node.get("values")) {
          Object value = value(constant, column.type());
          if (value == null) {
            yield Filter.ALL;
          }
          values.add(value);
        }
        yield new Filter.In(column, values);
      }
      default -> Filter.ALL;
    };
  }

  private static Filter allOf(List<Filter> terms) {
    List<Filter> known = terms.stream().filter(term -> !term.equals(Filter.ALL)).toList();
    return known.size() == 1 ? known.get(0) : new Filter.And(known);
  }

  private static Filter anyOf(List<Filter> terms) {
    if (terms.isEmpty() || terms.contains(Filter.ALL)) {
      return Filter.ALL;
    }
    return terms.size() == 1 ? terms.get(0) : new Filter.Or(terms);
  }

  /** Null for a constant that is not plainly one of the column's values. */
  private static @Nullable Object value(JsonNode constant, DataType type) {
    JsonNode value = constant.path("value");
    JsonNode scale = constant.path("type").path("type_info").path("scale");
    String typeName = DuckTypes.name(type).replaceFirst("\\(.*", "");
    if (constant.path("is_null").asBoolean()
        || !constant.path("type").path("id").asText().equals(typeName)
        || scale.asInt(0) != type.scale()) {
      return null;
    }
    return switch (type.kind()) {
      case BOOLEAN -> value.asBoolean();
      case TINYINT, SMALLINT, INT, DATE -> value.asInt();
      case BIGINT, TIME, TIMESTAMP, TIMESTAMPTZ -> value.asLong();
      case FLOAT -> value.isNumber() ? (Float) (float) value.asDouble() : null;
      case DOUBLE -> value.isNumber() ? (Double) value.asDouble() : null;
      case DECIMAL -> new BigDecimal(wholeNumber(value), type.scale());
      case STRING -> value.asText();
      // DuckDB flips a UUID's first bit, so that it sorts as a signed number.
      case UUID ->
          new UUID(
              value.get("upper").asLong() ^ Long.MIN_VALUE,
              value.get("lower").bigIntegerValue().longValue());
      case BINARY, JSON, LIST -> null;
    };
  }

  private static BigInteger wholeNumber(JsonNode value) {
    return value.isObject()
        ? value
            .get("upper")
            .bigIntegerValue()
            .shiftLeft(64)
            .add(value.get("lower").bigIntegerValue())
        : value.bigIntegerValue();
  }
}
