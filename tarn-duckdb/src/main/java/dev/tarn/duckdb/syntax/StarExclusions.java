package dev.tarn.duckdb.syntax;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.core.table.Names;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Adds hidden columns to the EXCLUDE list of each star that would show them. */
final class StarExclusions extends TreeWalker {
  private final Function<List<String>, List<String>> hidden;

  StarExclusions(Function<List<String>, List<String>> hidden) {
    this.hidden = hidden;
  }

  @Override
  ObjectNode query(ObjectNode node, Ctes outer) {
    if (!node.has("select_list")) {
      return node;
    }
    ObjectNode copy = node.deepCopy();
    for (JsonNode table : tablesOf(node.get("from_table"), outer.withAllOf(node))) {
      String alias = table.path("alias").asText();
      String visibleName = alias.isEmpty() ? table.get("table_name").asText() : alias;
      for (JsonNode item : copy.get("select_list")) {
        if (shows(item, visibleName)) {
          hidden
              .apply(path(table))
              .forEach(column -> exclude((ObjectNode) item, visibleName, column));
        }
      }
    }
    return copy;
  }

  private static boolean shows(JsonNode item, String table) {
    String qualifier = item.path("relation_name").asText();
    return item.path("class").asText().equals("STAR")
        && !item.path("expr").isObject()
        && (qualifier.isEmpty() || Names.same(qualifier, table));
  }

  private static void exclude(ObjectNode star, String table, String column) {
    if (star.get("exclude_list")
        .valueStream()
        .noneMatch(name -> Names.same(name.asText(), column))) {
      star.withArray("qualified_exclude_list")
          .addObject()
          .put("catalog", "")
          .put("schema", "")
          .put("table", table)
          .put("column", column);
    }
  }

  /** The references to tables and views among a FROM clause's joins. */
  private static List<JsonNode> tablesOf(JsonNode from, Ctes ctes) {
    return switch (from.path("type").asText()) {
      case "JOIN" ->
          Stream.of("left", "right")
              .flatMap(side -> tablesOf(from.get(side), ctes).stream())
              .toList();
      case "BASE_TABLE" -> ctes.find(path(from)) == null ? List.of(from) : List.of();
      default -> List.of();
    };
  }
}
