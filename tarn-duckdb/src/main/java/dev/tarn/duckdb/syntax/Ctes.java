package dev.tarn.duckdb.syntax;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.tarn.core.table.Names;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The CTEs that a place in a query can name, innermost first. */
final class Ctes {
  static final Ctes NONE = new Ctes("", null, null);

  private final String name;
  private final @Nullable JsonNode entry;
  private final @Nullable Ctes outer;

  private Ctes(String name, @Nullable JsonNode entry, @Nullable Ctes outer) {
    this.name = Names.fold(name);
    this.entry = entry;
    this.outer = outer;
  }

  /** Adds an entry of a node's CTE map. */
  Ctes with(JsonNode entry) {
    return new Ctes(entry.get("key").asText(), entry, this);
  }

  /** Adds the name by which a recursive CTE reads its own rows. */
  Ctes withRecursion(String name) {
    return new Ctes(name, null, this);
  }

  Ctes withAllOf(JsonNode queryNode) {
    Ctes ctes = this;
    for (JsonNode entry : queryNode.path("cte_map").path("map")) {
      ctes = ctes.with(entry);
    }
    return ctes;
  }

  /** The CTE that a table reference names, if it names one. */
  @Nullable Ctes find(List<String> path) {
    if (outer == null || path.size() != 1) {
      return null;
    }
    return Names.same(path.get(0), name) ? this : outer.find(path);
  }

  /** The innermost CTE's definition, or null where a recursive one names itself. */
  @Nullable JsonNode definition() {
    return entry == null ? null : entry.get("value");
  }

  /** What the innermost CTE's own query can name. */
  Ctes outer() {
    return requireNonNull(outer);
  }

  /** The entries that put all of these in one WITH clause. */
  ArrayNode entries() {
    if (outer == null) {
      return JsonNodeFactory.instance.arrayNode();
    }
    if (entry == null || outer.find(List.of(name)) != null) {
      throw new NotUnderstood("it is inside a recursive or redefined CTE");
    }
    return outer.entries().add(entry);
  }
}
