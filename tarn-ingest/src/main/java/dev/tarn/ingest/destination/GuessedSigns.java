package dev.tarn.ingest.destination;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableDefinition;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The BIGINT columns that {@code --create} made from a MySQL log which does not say whether they
 * are unsigned. A table property lists their names, so that later runs do not trust them either.
 */
final class GuessedSigns {
  private static final String PROPERTY = "ingest.unknown-sign";

  private GuessedSigns() {}

  static Set<String> of(TableDefinition definition) {
    return Stream.of(definition.properties().getOrDefault(PROPERTY, "").split(",", -1))
        .filter(name -> !name.isEmpty())
        .map(name -> Names.fold(name.replace("%2C", ",")))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  static Map<String, String> property(Collection<String> columns) {
    return columns.isEmpty()
        ? Map.of()
        : Map.of(
            PROPERTY, columns.stream().map(name -> name.replace(",", "%2C")).collect(joining(",")));
  }
}
