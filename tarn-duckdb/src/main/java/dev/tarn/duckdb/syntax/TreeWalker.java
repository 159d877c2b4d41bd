package dev.tarn.duckdb.syntax;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Copies a query's JSON while tracking which CTEs are in scope. Subclasses replace parts of it. */
class TreeWalker {
  /** Called on each query node before its parts. The result is walked in its place. */
  ObjectNode query(ObjectNode node, Ctes outer) {
    return node;
  }

  /** Called on each reference to a table or view, and each table function. */
  JsonNode source(ObjectNode reference) {
    return reference;
  }

  /** Called on each reference to a CTE. */
  void cte(Ctes named) {}

  final JsonNode walk(JsonNode node, Ctes ctes) {
    if (node instanceof ArrayNode array) {
      ArrayNode copy = array.arrayNode();
      array.forEach(item -> copy.add(walk(item, ctes)));
      return copy;
    }
    if (!(node instanceof ObjectNode object)) {
      return node;
    }
    if (object.has("cte_map")) {
      return walkQuery(query(object, ctes), ctes);
    }
    ObjectNode copy = object.objectNode();
    object.forEachEntry((key, value) -> copy.set(key, walk(value, ctes)));
    String type = object.path("type").asText();
    if (type.equals("BASE_TABLE")) {
      Ctes named = ctes.find(path(object));
      if (named == null) {
        return source(copy);
      }
      cte(named);
    }
    return type.equals("TABLE_FUNCTION") ? source(copy) : copy;
  }

  private JsonNode walkQuery(ObjectNode node, Ctes outer) {
    ObjectNode copy = node.objectNode();
    Ctes ctes = outer;
    ArrayNode entries = copy.arrayNode();
    for (JsonNode entry : node.get("cte_map").path("map")) {
      entries.add(walk(entry, ctes));
      ctes = ctes.with(entry);
    }
    for (Map.Entry<String, JsonNode> part : node.properties()) {
      if (part.getKey().equals("cte_map")) {
        copy.putObject("cte_map").set("map", entries);
      } else {
        boolean recursive = part.getKey().equals("right") && node.has("cte_name");
        Ctes visible = recursive ? ctes.withRecursion(node.get("cte_name").asText()) : ctes;
        copy.set(part.getKey(), walk(part.getValue(), visible));
      }
    }
    return copy;
  }

  static List<String> path(JsonNode reference) {
    return SqlParser.strings(reference.get("qualified_name").get("path"));
  }

  /** Every object in a tree. */
  static void forEachObject(JsonNode node, Consumer<ObjectNode> action) {
    if (node instanceof ObjectNode object) {
      action.accept(object);
    }
    node.forEach(child -> forEachObject(child, action));
  }
}
