package dev.tarn.duckdb.syntax;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A parsed query. Immutable; DuckDB's JSON for it never leaves this package. */
public final class QueryTree {
  private static final Set<String> READING_NODES =
      Set.of("SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE");

  private final SqlParser parser;
  private final ObjectNode root;

  QueryTree(SqlParser parser, ObjectNode root) {
    this.parser = parser;
    this.root = root;
    // DuckDB takes WITH x AS (DELETE ...) SELECT ... for a query, and would run the delete.
    TreeWalker.forEachObject(
        root,
        node -> {
          if (node.has("cte_map") && !READING_NODES.contains(node.path("type").asText())) {
            throw SqlParser.notAQuery();
          }
        });
  }

  /** The query in DuckDB's own spelling, without comments. */
  public String sql() {
    return parser.print(root);
  }

  /** The outermost SELECT, or {@link NotUnderstood}. */
  public Select select() {
    return new SelectReader(parser).read(root, Ctes.NONE);
  }

  /** Every SELECT, outermost first. */
  public List<Site> selects() {
    List<Site> sites = new ArrayList<>();
    replaceSelects(
        site -> {
          sites.add(site);
          return Optional.empty();
        });
    return sites;
  }

  /** Whether any column reference ends in this name. */
  public boolean mentions(String column) {
    return any(
        node ->
            Stream.concat(
                    node.path("column_names").valueStream(),
                    node.path("using_columns").valueStream())
                .anyMatch(name -> Names.same(name.asText(), column)));
  }

  /** Whether the query has any condition on rows. */
  public boolean hasCondition() {
    return any(
        node ->
            Stream.of("where_clause", "having", "qualify", "condition")
                .anyMatch(clause -> node.path(clause).isObject()));
  }

  /** Whether the query can read columns without naming them. */
  public boolean readsUnnamedColumns() {
    return any(
        node ->
            Set.of("STAR", "POSITIONAL_REFERENCE", "PIVOT").contains(node.path("type").asText())
                || node.path("ref_type").asText().equals("NATURAL")
                || (node.has("table_name")
                    && (!node.path("column_name_alias").isEmpty() || isReadAsARow(node))));
  }

  private boolean isReadAsARow(JsonNode table) {
    return mentions(table.get("table_name").asText()) || mentions(table.path("alias").asText());
  }

  /** Something that may make the query's answer differ between two runs on the same data. */
  public Optional<String> volatilePart() {
    List<String> found = new ArrayList<>();
    TreeWalker.forEachObject(
        root,
        node -> {
          String function = Names.fold(node.path("function_name").asText());
          JsonNode name = node.path("column_names");
          if (Functions.VOLATILE.contains(function)
              || Functions.PER_QUERY.contains(function)
              || (function.equals("age") && node.path("arguments").size() == 1)) {
            found.add(function + "()");
          } else if (name.size() == 1 && Functions.isKeyword(name.get(0).asText())) {
            found.add(name.get(0).asText());
          } else if (node.path("sample").isObject()) {
            found.add("a sample");
          } else if (node.path("class").asText().equals("PARAMETER")) {
            found.add("a parameter");
          }
        });
    return found.stream().findFirst();
  }

  /**
   * Shows each source to {@code target}, and points it at the name that comes back. Returns this
   * tree if none did.
   */
  public QueryTree redirect(Function<Source, Optional<TableName>> target) {
    Set<List<String>> renamed = new HashSet<>();
    JsonNode redirected =
        new TreeWalker() {
          @Override
          JsonNode source(ObjectNode reference) {
            Source source = describe(reference);
            TableName name = target.apply(source).orElse(null);
            if (name == null) {
              return reference;
            }
            ObjectNode pointed = redirected(reference, name);
            if (source instanceof Source.Current current
                && !pointed.get("alias").asText().equals(reference.path("alias").asText())) {
              renamed.add(current.path().stream().map(Names::fold).toList());
            }
            return pointed;
          }
        }.walk(root, Ctes.NONE);
    if (!renamed.isEmpty()) {
      TreeWalker.forEachObject(redirected, node -> dropSchema(node.path("column_names"), renamed));
    }
    return changedTo(redirected);
  }

  // A table's name that has become an alias is in no schema, so schema.table.column would miss it.
  private static void dropSchema(JsonNode column, Set<List<String>> tables) {
    if (column instanceof ArrayNode parts
        && parts.size() > 2
        && tables.contains(
            List.of(Names.fold(parts.get(0).asText()), Names.fold(parts.get(1).asText())))) {
      parts.remove(0);
    }
  }

  /** Makes each star leave out the columns that {@code hidden} gives for the tables under it. */
  public QueryTree hideFromStars(Function<List<String>, List<String>> hidden) {
    return changedTo(new StarExclusions(hidden).walk(root, Ctes.NONE));
  }

  /**
   * Offers each SELECT, outermost first, and puts the SQL that comes back in its place. SELECTs
   * inside that SQL are offered too. Returns this tree if none was replaced.
   */
  public QueryTree replaceSelects(Function<Site, Optional<String>> replacement) {
    JsonNode replaced =
        new TreeWalker() {
          @Override
          ObjectNode query(ObjectNode node, Ctes outer) {
            if (!node.path("type").asText().equals("SELECT_NODE")) {
              return node;
            }
            return replacement
                .apply(new Site(node, outer))
                .map(sql -> parser.tree(sql).root)
                .orElse(node);
          }
        }.walk(root, Ctes.NONE);
    return changedTo(replaced);
  }

  JsonNode root() {
    return root;
  }

  private QueryTree changedTo(JsonNode changed) {
    return changed.equals(root) ? this : new QueryTree(parser, (ObjectNode) changed);
  }

  private boolean any(Predicate<ObjectNode> test) {
    boolean[] found = {false};
    TreeWalker.forEachObject(root, node -> found[0] |= test.test(node));
    return found[0];
  }

  private Source describe(JsonNode reference) {
    JsonNode function = reference.get("function");
    if (function != null) {
      return new Source.Function(
          Names.fold(function.path("function_name").asText()),
          () ->
              function
                  .path("arguments")
                  .valueStream()
                  .map(argument -> parser.printExpression(argument.get("expression")))
                  .toList());
    }
    JsonNode at = reference.path("at_clause");
    return at.isObject()
        ? new Source.Past(
            TreeWalker.path(reference),
            at.get("unit").asText().toUpperCase(Locale.ROOT),
            parser.printExpression(at.get("expr")))
        : new Source.Current(TreeWalker.path(reference));
  }

  private static ObjectNode redirected(ObjectNode reference, TableName name) {
    String alias = reference.path("alias").asText();
    String ownName =
        reference.has("function")
            ? reference.get("function").path("function_name").asText()
            : reference.get("table_name").asText();
    ObjectNode target = reference.objectNode().put("type", "BASE_TABLE");
    target.put("alias", alias.isEmpty() && !Names.same(ownName, name.name()) ? ownName : alias);
    target.set("sample", reference.get("sample"));
    target.put("schema_name", name.schema()).put("table_name", name.name());
    target.set("column_name_alias", reference.get("column_name_alias"));
    target.putObject("qualified_name").putArray("path").add(name.schema()).add(name.name());
    return target;
  }

  /** One SELECT within the query. */
  public final class Site {
    private final ObjectNode node;
    private final Ctes outer;

    private Site(ObjectNode node, Ctes outer) {
      this.node = node;
      this.outer = outer;
    }

    /** The SELECT, or {@link NotUnderstood}. */
    public Select select() {
      return new SelectReader(parser).read(node, outer);
    }

    public boolean isWholeQuery() {
      return node.equals(root);
    }

    /** The SELECT as a query of its own, with the CTEs that it can name. */
    public String standaloneSql() {
      ObjectNode copy = node.objectNode().setAll(node);
      copy.putObject("cte_map").set("map", outer.withAllOf(node).entries());
      return parser.print(copy);
    }
  }
}
