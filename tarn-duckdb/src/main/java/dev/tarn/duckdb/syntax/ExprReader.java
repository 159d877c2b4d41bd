package dev.tarn.duckdb.syntax;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.core.table.Names;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.TypeNames;
import dev.tarn.duckdb.DuckTypes;
import dev.tarn.duckdb.syntax.Expr.Aggregate;
import dev.tarn.duckdb.syntax.Expr.Call;
import dev.tarn.duckdb.syntax.Expr.Cast;
import dev.tarn.duckdb.syntax.Expr.Form;
import dev.tarn.duckdb.syntax.Expr.Literal;
import dev.tarn.duckdb.syntax.Expr.Name;
import dev.tarn.duckdb.syntax.Expr.Star;
import dev.tarn.duckdb.syntax.Expr.Subquery;
import dev.tarn.duckdb.syntax.Expr.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads expressions from DuckDB's JSON. Whatever it does not know is {@link NotUnderstood}. */
final class ExprReader {
  private static final Map<String, String> OPERATORS =
      Map.ofEntries(
          Map.entry("COMPARE_EQUAL", "="),
          Map.entry("COMPARE_NOTEQUAL", "<>"),
          Map.entry("COMPARE_LESSTHAN", "<"),
          Map.entry("COMPARE_LESSTHANOREQUALTO", "<="),
          Map.entry("COMPARE_GREATERTHAN", ">"),
          Map.entry("COMPARE_GREATERTHANOREQUALTO", ">="),
          Map.entry("COMPARE_DISTINCT_FROM", "IS DISTINCT FROM"),
          Map.entry("COMPARE_NOT_DISTINCT_FROM", "IS NOT DISTINCT FROM"),
          Map.entry("COMPARE_IN", "IN"),
          Map.entry("CONJUNCTION_AND", "AND"),
          Map.entry("CONJUNCTION_OR", "OR"),
          Map.entry("OPERATOR_NOT", "NOT"),
          Map.entry("OPERATOR_IS_NULL", "IS NULL"),
          Map.entry("OPERATOR_IS_NOT_NULL", "IS NOT NULL"),
          Map.entry("OPERATOR_COALESCE", "COALESCE"),
          Map.entry("GROUPING_FUNCTION", "GROUPING"));
  private static final Pattern HOLE = Pattern.compile("\"?tarn_hole_(\\d+)\"?");

  private final SqlParser parser;
  private final Ctes ctes;

  ExprReader(SqlParser parser, Ctes ctes) {
    this.parser = parser;
    this.ctes = ctes;
  }

  @Nullable Expr optional(JsonNode node) {
    return node.isObject() ? read(node) : null;
  }

  List<Expr> all(JsonNode array) {
    return array.valueStream().map(this::read).toList();
  }

  Expr read(JsonNode node) {
    String operator = OPERATORS.get(node.get("type").asText());
    return switch (node.get("class").asText()) {
      case "COLUMN_REF" -> new Name(SqlParser.strings(node.get("column_names")));
      case "CONSTANT" -> literal(node);
      case "FUNCTION" -> function(node);
      case "CAST" -> cast(node);
      case "CASE" -> caseOf(node);
      case "COMPARISON" ->
          operator == null
              ? form(node)
              : Call.of(operator, read(node.get("left")), read(node.get("right")));
      case "CONJUNCTION", "OPERATOR" ->
          operator == null ? form(node) : new Call(operator, all(node.get("children")));
      case "BETWEEN" ->
          Call.of(
              "BETWEEN", read(node.get("input")), read(node.get("lower")), read(node.get("upper")));
      case "WINDOW" -> new Window(form(node));
      case "SUBQUERY" -> subquery(node);
      case "STAR" -> star(node);
      case "LAMBDA" -> {
        // The single arrow is JSON's operator: DuckDB no longer takes it for a lambda.
        if (!node.path("syntax_type").asText().equals("SINGLE_ARROW")) {
          throw new NotUnderstood("it has a lambda");
        }
        yield form(node);
      }
      default ->
          throw new NotUnderstood(
              "it has a "
                  + Names.fold(node.get("class").asText()).replace('_', ' ')
                  + " expression");
    };
  }

  private Expr literal(JsonNode node) {
    String text = node.path("literal").path("text").asText();
    return switch (node.path("literal").path("kind").asText()) {
      case "INTEGER" -> new Literal(Literal.Kind.INTEGER, text);
      case "NUMERIC" -> new Literal(Literal.Kind.NUMERIC, text);
      case "STRING" -> Literal.of(text);
      case "BOOLEAN" -> new Literal(Literal.Kind.BOOLEAN, text);
      case "NULL_LITERAL" -> Literal.NULL;
      default -> form(node);
    };
  }

  private Expr function(JsonNode node) {
    String name = Names.fold(node.get("function_name").asText());
    List<JsonNode> arguments = node.path("arguments").valueStream().toList();
    if (!Set.of("", "main").contains(node.path("schema").asText())) {
      throw new NotUnderstood("it calls " + name + " with a dot");
    }
    if (Functions.VOLATILE.contains(name) || Functions.EXPANDING.contains(name)) {
      throw new NotUnderstood("it calls " + name + "()");
    }
    if (Functions.AGGREGATES.contains(name)) {
      return aggregate(name, node, arguments);
    }
    boolean plain =
        node.path("is_operator").asBoolean()
            ? ExprPrinter.isInfix(name) && arguments.size() == 2
            : name.matches("[a-z_][a-z0-9_]*");
    // These take their field names from their arguments' names, which a rewrite would change.
    if (name.equals("struct_pack") || name.equals("struct_insert") || name.equals("alias")) {
      plain = false;
      if (arguments.stream().anyMatch(argument -> argument.path("name").asText().isEmpty())) {
        throw new NotUnderstood("it calls " + name + "() with unnamed arguments");
      }
    }
    if (!plain
        || arguments.stream().anyMatch(argument -> !argument.path("name").asText().isEmpty())) {
      return form(node);
    }
    return new Call(
        name, arguments.stream().map(argument -> read(argument.get("expression"))).toList());
  }

  private Expr aggregate(String name, JsonNode node, List<JsonNode> arguments) {
    boolean countsRows = name.equals("count_star") || (name.equals("count") && arguments.isEmpty());
    if (!node.path("order_bys").path("orders").isEmpty()
        || node.path("export_state").asBoolean()
        || (!countsRows && arguments.size() != 1)) {
      throw new NotUnderstood("this use of " + name + "() cannot be computed from partial results");
    }
    return new Aggregate(
        countsRows ? "count" : name,
        node.path("distinct").asBoolean(),
        countsRows ? Literal.ONE : read(arguments.get(0).get("expression")),
        optional(node.path("filter")));
  }

  private Expr cast(JsonNode node) {
    JsonNode type = node.get("type_expr");
    String name = type.path("type_name").asText();
    List<String> parameters =
        type.path("children")
            .valueStream()
            .map(p -> p.path("literal").path("text").asText())
            .toList();
    if (name.equalsIgnoreCase("DECIMAL") && !parameters.isEmpty()) {
      name += "(" + String.join(",", parameters) + ")";
    } else if (!parameters.isEmpty() || node.path("try_cast").asBoolean()) {
      return form(node);
    }
    Optional<DataType> known = TypeNames.find(name);
    return known.isEmpty() || node.path("try_cast").asBoolean()
        ? form(node)
        : new Cast(read(node.get("child")), DuckTypes.name(known.get()));
  }

  private Expr caseOf(JsonNode node) {
    List<Expr> parts = new ArrayList<>();
    for (JsonNode branch : node.get("case_checks")) {
      parts.add(read(branch.get("when_expr")));
      parts.add(read(branch.get("then_expr")));
    }
    parts.add(read(node.get("else_expr")));
    return new Call("CASE", parts);
  }

  private Expr subquery(JsonNode node) {
    JsonNode query = node.get("subquery").get("node");
    new TreeWalker() {
      @Override
      void cte(Ctes named) {
        throw new NotUnderstood("a subquery in one of its expressions reads a CTE");
      }
    }.walk(query, ctes);
    Subquery subquery = new Subquery(parser.print(query));
    String comparison = OPERATORS.get(node.path("comparison_type").asText());
    String kind = node.get("subquery_type").asText();
    if (kind.equals("ANY") && comparison != null) {
      return new Form(
          List.of("(", " " + comparison + " ANY ", ")"),
          List.of(read(node.get("child")), subquery));
    }
    return switch (kind) {
      case "SCALAR" -> subquery;
      case "EXISTS" -> Call.of("EXISTS", subquery);
      default -> throw new NotUnderstood("it has a subquery of an unusual kind");
    };
  }

  private static Expr star(JsonNode node) {
    if (node.path("columns").asBoolean()
        || node.path("expr").isObject()
        || Stream.of("replace_list", "rename_list", "qualified_exclude_list")
            .anyMatch(list -> !node.path(list).isEmpty())) {
      throw new NotUnderstood("it has COLUMNS, or a star that changes columns");
    }
    return new Star(
        node.path("relation_name").asText(), SqlParser.strings(node.path("exclude_list")));
  }

  /**
   * Has DuckDB print the node with a hole for each child, so that no other syntax is known here.
   */
  private Form form(JsonNode node) {
    List<Expr> holes = new ArrayList<>();
    String text = parser.printExpression(withHoles(node, holes));
    List<String> pieces = new ArrayList<>();
    List<Expr> children = new ArrayList<>();
    Matcher hole = HOLE.matcher(text);
    int end = 0;
    while (hole.find()) {
      // Parentheses keep a constant from reading as part of the syntax around it, as in -(-1).
      pieces.add((end == 0 ? "(" : ")") + text.substring(end, hole.start()) + "(");
      children.add(holes.get(Integer.parseInt(hole.group(1))));
      end = hole.end();
    }
    if (children.size() != holes.size()) {
      throw new NotUnderstood("it has an expression that cannot be taken apart");
    }
    pieces.add((end == 0 ? "(" : ")") + text.substring(end) + ")");
    return new Form(pieces, children);
  }

  private JsonNode withHoles(JsonNode node, List<Expr> holes) {
    if (node instanceof ArrayNode array) {
      return array.arrayNode().addAll(array.valueStream().map(item -> hole(item, holes)).toList());
    }
    if (node instanceof ObjectNode object) {
      ObjectNode copy = object.objectNode();
      object.forEachEntry(
          (key, value) -> copy.set(key, key.equals("type_expr") ? value : hole(value, holes)));
      return copy;
    }
    return node;
  }

  private JsonNode hole(JsonNode node, List<Expr> holes) {
    if (!node.has("class")) {
      return withHoles(node, holes);
    }
    ObjectNode hole = JsonNodeFactory.instance.objectNode();
    hole.put("class", "COLUMN_REF").put("type", "COLUMN_REF").set("alias", node.get("alias"));
    hole.putArray("column_names").add("tarn_hole_" + holes.size());
    holes.add(read(node));
    return hole;
  }
}
