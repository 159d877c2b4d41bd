package dev.tarn.lake.write;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Partitioning;
import dev.tarn.core.table.TableName;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import dev.tarn.lake.definition.TableShape;
import dev.tarn.lake.layout.RangeFinder;
import dev.tarn.lake.rows.Cells;
import dev.tarn.lake.state.TableState;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** Finds the rows of a staged batch that break the table's definition, a column at a time. */
final class RowChecks {
  private final TableName table;
  private final TableShape shape;
  private final Staging staging;
  private final int first;
  private final Map<Integer, Rejection> broken = new HashMap<>();
  private final Map<Integer, Column> incomplete = new HashMap<>();

  /** Checks the batch that starts at row {@code first} of the staging. */
  RowChecks(TableState state, Staging staging, ChangeBatch batch, int first) {
    this.table = state.head().name();
    this.shape = state.shape();
    this.staging = staging;
    this.first = first;
    for (int i = 0; i < batch.vectors().size(); i++) {
      if (!shape.stored().get(i).nullable() && staging.rows().cells().get(i).hasNulls()) {
        checkRequired(batch, i);
      }
    }
    for (Partitioning.PartitionField field : shape.definition().partitioning().fields()) {
      Column column = shape.column(field.column());
      if (field.width() > 0 && column.type().kind() == DataType.Kind.DECIMAL) {
        checkTruncated(batch, column, field.width());
      } else if (column.type().kind() == DataType.Kind.TIME) {
        checkTimeOfDay(batch, column);
      }
    }
    if (shape.hasRangeBounds()) {
      checkRanges(batch);
    }
  }

  /** Why a row cannot be applied, whatever is stored; or null. */
  @Nullable Rejection check(int row) {
    return broken.isEmpty() ? null : broken.get(row);
  }

  /** Why a row cannot be added, having no stored values to keep; or null. */
  @Nullable Rejection checkAsNew(int row) {
    Column column = incomplete.isEmpty() ? null : incomplete.get(row);
    return column == null
        ? null
        : new Rejection(
            row,
            ErrorCode.NULL_NOT_ALLOWED,
            "A new row of "
                + table
                + " lacks "
                + column.name()
                + ", which is NOT NULL and has no default: give it a value");
  }

  Rejection duplicateKey(int row) {
    return new Rejection(
        row,
        ErrorCode.DUPLICATE_KEY,
        "Duplicate key: "
            + table
            + " already has a row with "
            + describe(shape.key(), row)
            + ". Use an upsert to replace it");
  }

  Rejection missingKey(int row) {
    return new Rejection(
        row,
        ErrorCode.KEY_NOT_FOUND,
        "Key not found: "
            + table
            + " has no row with "
            + describe(shape.key(), row)
            + " to update or delete");
  }

  Rejection appendOnly(int row) {
    return new Rejection(
        row,
        ErrorCode.APPEND_ONLY,
        table
            + " is a log table, which takes only inserts: to update or delete rows, use a table with a primary key");
  }

  private void checkRequired(ChangeBatch batch, int index) {
    Column column = shape.stored().get(index);
    boolean inKey = shape.definition().schema().primaryKey().contains(column.name());
    Cells cells = staging.rows().cells().get(index);
    for (int row = 0; row < batch.rowCount(); row++) {
      if (!cells.isNull(first + row) || (!inKey && batch.operation(row).usesOnlyKey())) {
        continue;
      }
      if (!staging.isAbsent(index, first + row)) {
        String rule = inKey ? "part of the primary key" : "NOT NULL";
        broken.putIfAbsent(
            row,
            new Rejection(
                row,
                ErrorCode.NULL_NOT_ALLOWED,
                table
                    + "."
                    + column.name()
                    + " is "
                    + rule
                    + ", so it cannot be NULL or missing: give it a value"));
      } else if (column.defaultValue() == null) {
        incomplete.putIfAbsent(row, column);
      }
    }
  }

  // Truncation rounds down, and Iceberg stores the result in the column's own type.
  private void checkTruncated(ChangeBatch batch, Column column, int width) {
    forEachValue(
        batch,
        column,
        (value, row) -> {
          BigDecimal decimal = (BigDecimal) value;
          BigInteger rest = decimal.unscaledValue().mod(BigInteger.valueOf(width));
          BigDecimal truncated = decimal.subtract(new BigDecimal(rest, decimal.scale()));
          if (truncated.precision() > column.type().precision()) {
            outOfRange(
                row,
                column,
                String.format(
                    Locale.ROOT,
                    "%s falls in the partition %s, which %s cannot hold: widen the column",
                    decimal,
                    truncated,
                    column.type()));
          }
        });
  }

  // Iceberg cannot name such a partition, so no checkpoint could ever file the row.
  private void checkTimeOfDay(ChangeBatch batch, Column column) {
    forEachValue(
        batch,
        column,
        (value, row) -> {
          if (Values.isEndOfDay(column.type(), value)) {
            outOfRange(row, column, "24:00:00 cannot be a partition's value: use a time before it");
          }
        });
  }

  private void forEachValue(ChangeBatch batch, Column column, ObjIntConsumer<Object> check) {
    int index = staging.rows().indexOf(column.id());
    Cells cells = staging.rows().of(column);
    for (int row = 0; row < batch.rowCount(); row++) {
      Object value =
          staging.isAbsent(index, first + row) ? column.defaultValue() : cells.get(first + row);
      if (value != null && !batch.operation(row).usesOnlyKey()) {
        check.accept(value, row);
      }
    }
  }

  private void outOfRange(int row, Column column, String problem) {
    String message = table + "." + column.name() + " = " + problem;
    broken.putIfAbsent(row, new Rejection(row, ErrorCode.VALUE_OUT_OF_RANGE, message));
  }

  private void checkRanges(ChangeBatch batch) {
    IntFunction<@Nullable Object> ranges = new RangeFinder(shape).over(staging.rows());
    for (int row = 0; row < batch.rowCount(); row++) {
      if (!batch.operation(row).usesOnlyKey() && ranges.apply(first + row) == null) {
        broken.putIfAbsent(
            row,
            new Rejection(
                row,
                ErrorCode.NO_RANGE_PARTITION,
                "No range partition of "
                    + table
                    + " holds "
                    + describe(shape.rangeColumns(), row)
                    + ": add one with ALTER TABLE ... ADD RANGE PARTITION"));
      }
    }
  }

  private String describe(List<Column> columns, int row) {
    return staging.rows().project(columns).describe(first + row);
  }
}
