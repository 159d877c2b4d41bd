package dev.tarn.server.postgres.catalog;

import dev.tarn.core.table.Column;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.TypeNames;
import dev.tarn.engine.relation.SystemTables;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table of the catalog.
 *
 * @param declared its columns, each as a name, a type unless that is {@code STRING}, and perhaps
 *     {@code =} and the value that every row has
 * @param rows each with the cells of the first columns; the others have that value, or NULL
 */
record CatalogTable(
    String declared, BiFunction<Listing, Viewer, Stream<List<@Nullable Object>>> rows) {
  static CatalogTable empty(String declared) {
    return new CatalogTable(declared, (listing, viewer) -> Stream.of());
  }

  SystemTables.Contents read(Listing listing, Viewer viewer) {
    List<Column> columns = new ArrayList<>();
    List<@Nullable Object> constants = new ArrayList<>();
    for (String column : declared.strip().split("\\s*,\\s+", -1)) {
      String[] sides = column.split("=", 2);
      String[] words = sides[0].split(" ", 2);
      DataType type =
          words.length == 1 ? DataType.STRING : TypeNames.parse(words[1].replace("OID", "BIGINT"));
      columns.add(Column.optional(columns.size() + 1, words[0], type));
      constants.add(sides.length == 1 ? null : constant(type, sides[1]));
    }

    List<List<@Nullable Object>> filled = new ArrayList<>();
    rows.apply(listing, viewer)
        .forEach(
            first -> {
              List<@Nullable Object> row = new ArrayList<>(first);
              row.addAll(constants.subList(first.size(), constants.size()));
              filled.add(row);
            });
    return new SystemTables.Contents(columns, filled);
  }

  private static Object constant(DataType type, String text) {
    return switch (type.kind()) {
      case BOOLEAN -> Boolean.valueOf(text);
      case SMALLINT, INT -> Integer.valueOf(text);
      case BIGINT -> Long.valueOf(text);
      case FLOAT -> Float.valueOf(text);
      default -> text;
    };
  }
}
