package dev.tarn.duckdb.syntax;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.duckdb.syntax.Select.Derived;
import dev.tarn.duckdb.syntax.Select.From;
import dev.tarn.duckdb.syntax.Select.Item;
import dev.tarn.duckdb.syntax.Select.Join;
import dev.tarn.duckdb.syntax.Select.JoinKind;
import dev.tarn.duckdb.syntax.Select.Named;
import dev.tarn.duckdb.syntax.Select.Order;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Reads a SELECT from DuckDB's JSON. Whatever it does not know is {@link NotUnderstood}. */
final class SelectReader {
  private final SqlParser parser;

  SelectReader(SqlParser parser) {
    this.parser = parser;
  }

  Select read(JsonNode node, Ctes outer) {
    if (!node.path("type").asText().equals("SELECT_NODE")) {
      throw new NotUnderstood("it has a set operation or a recursive CTE");
    }
    refuseSample(node);
    Ctes ctes = outer.withAllOf(node);
    From from = from(node.get("from_table"), ctes);
    ExprReader exprs = new ExprReader(parser, ctes);
    List<Expr> distinctOn = null;
    List<Order> order = List.of();
    Expr limit = null;
    Expr offset = null;
    for (JsonNode modifier : node.path("modifiers")) {
      switch (modifier.get("type").asText()) {
        case "DISTINCT_MODIFIER" -> distinctOn = exprs.all(modifier.path("distinct_on_targets"));
        case "ORDER_MODIFIER" ->
            order = modifier.get("orders").valueStream().map(key -> order(key, exprs)).toList();
        default -> {
          if (!modifier.path("limit_type").asText().equals("ROW_COUNT")) {
            throw new NotUnderstood("its LIMIT is a percentage");
          }
          limit = exprs.optional(modifier.path("limit"));
          offset = exprs.optional(modifier.path("offset"));
        }
      }
    }
    return new Select(
        node.get("select_list")
            .valueStream()
            .map(item -> new Item(exprs.read(item), item.path("alias").asText()))
            .toList(),
        from,
        exprs.optional(node.path("where_clause")),
        exprs.all(node.path("group_expressions")),
        node.path("group_sets")
            .valueStream()
            .map(set -> set.valueStream().map(JsonNode::asInt).toList())
            .toList(),
        node.path("aggregate_handling").asText().equals("FORCE_AGGREGATES"),
        exprs.optional(node.path("having")),
        exprs.optional(node.path("qualify")),
        distinctOn,
        order,
        limit,
        offset);
  }

  private static Order order(JsonNode key, ExprReader exprs) {
    String direction = key.get("type").asText().equals("DESCENDING") ? " DESC" : "";
    String nulls = key.get("null_order").asText();
    JsonNode expr = key.get("expression");
    boolean all = expr.path("columns").asBoolean() && !expr.path("expr").isObject();
    return new Order(
        all && expr.path("exclude_list").isEmpty()
            ? new Expr.Star("", List.of())
            : exprs.read(expr),
        nulls.startsWith("NULLS") ? direction + " " + nulls.replace('_', ' ') : direction);
  }

  private From from(JsonNode node, Ctes ctes) {
    refuseSample(node);
    String alias = node.path("alias").asText();
    List<String> columnNames = SqlParser.strings(node.path("column_name_alias"));
    return switch (node.get("type").asText()) {
      case "BASE_TABLE" -> named(node, alias, columnNames, ctes);
      case "SUBQUERY" ->
          new Derived(read(node.get("subquery").get("node"), ctes), alias, columnNames);
      case "JOIN" -> join(node, ctes);
      default -> throw new NotUnderstood("it reads something other than tables");
    };
  }

  private From named(JsonNode node, String alias, List<String> columnNames, Ctes ctes) {
    if (node.path("at_clause").isObject()) {
      throw new NotUnderstood("it reads a past version");
    }
    List<String> path = TreeWalker.path(node);
    Ctes cte = ctes.find(path);
    if (cte == null) {
      return new Named(path, alias, columnNames);
    }
    JsonNode definition = cte.definition();
    if (definition == null) {
      throw new NotUnderstood("it has a recursive CTE");
    }
    List<String> declared = SqlParser.strings(definition.path("aliases"));
    return new Derived(
        read(definition.get("query_node"), cte.outer()),
        alias.isEmpty() ? path.get(0) : alias,
        Stream.concat(columnNames.stream(), declared.stream().skip(columnNames.size())).toList());
  }

  private Join join(JsonNode node, Ctes ctes) {
    String kind = node.get("join_type").asText();
    String style = node.get("ref_type").asText();
    if (!Set.of("INNER", "LEFT", "RIGHT").contains(kind)) {
      throw new NotUnderstood("it has a " + kind + " join");
    }
    if (!Set.of("REGULAR", "CROSS", "NATURAL").contains(style)
        || !node.path("alias").asText().isEmpty()) {
      throw new NotUnderstood("it has a join of an unusual kind (" + style + ")");
    }
    return new Join(
        JoinKind.valueOf(kind),
        from(node.get("left"), ctes),
        from(node.get("right"), ctes),
        new ExprReader(parser, ctes).optional(node.path("condition")),
        SqlParser.strings(node.path("using_columns")),
        style.equals("NATURAL"));
  }

  private static void refuseSample(JsonNode node) {
    if (node.path("sample").isObject()) {
      throw new NotUnderstood("it takes a sample");
    }
  }
}
