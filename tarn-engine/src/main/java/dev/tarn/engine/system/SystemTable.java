package dev.tarn.engine.system;

import dev.tarn.core.table.Column;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.TypeNames;
import dev.tarn.core.type.Values;
import dev.tarn.engine.relation.SystemTables;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table of the {@code sys} schema.
 *
 * @param declared the columns as DDL lists them: a name and a type, and commas between
 * @param rows reads the rows as they are now
 */
record SystemTable(String declared, Supplier<Stream<List<@Nullable Object>>> rows) {
  List<Column> columns() {
    List<Column> columns = new ArrayList<>();
    for (String column : declared.split(", ", -1)) {
      String[] words = column.split(" ", 2);
      columns.add(Column.optional(columns.size() + 1, words[0], TypeNames.parse(words[1])));
    }
    return columns;
  }

  SystemTables.Contents read() {
    List<List<@Nullable Object>> values = rows.get().toList();
    List<Column> fitted = columns();
    for (int i = 0; i < fitted.size(); i++) {
      if (fitted.get(i).type().kind() == DataType.Kind.DECIMAL) {
        fitted.set(i, withCommonScale(fitted.get(i), i, values));
      }
    }
    return new SystemTables.Contents(fitted, values);
  }

  /** Gives a decimal column, and its cells, the largest scale that any of them has. */
  private static Column withCommonScale(
      Column column, int position, List<List<@Nullable Object>> rows) {
    int scale = 0;
    for (List<@Nullable Object> row : rows) {
      if (row.get(position) instanceof BigDecimal number) {
        scale = Math.max(scale, number.scale());
      }
    }
    for (List<@Nullable Object> row : rows) {
      if (row.get(position) instanceof BigDecimal number) {
        row.set(position, number.setScale(scale, RoundingMode.UNNECESSARY));
      }
    }
    return Column.optional(
        column.id(), column.name(), DataType.decimal(column.type().precision(), scale));
  }

  /** An instant as a TIMESTAMPTZ cell. */
  static @Nullable Long time(@Nullable Instant instant) {
    return instant == null ? null : Values.micros(instant);
  }
}
