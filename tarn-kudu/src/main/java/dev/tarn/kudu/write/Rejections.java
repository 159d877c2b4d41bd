package dev.tarn.kudu.write;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.FormatMethod;
import dev.tarn.core.change.Operation;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableName;
import dev.tarn.core.type.Values;
import dev.tarn.kudu.client.Failures;
import dev.tarn.kudu.read.KuduSnapshot;
import dev.tarn.kudu.schema.Mapping.Place;
import java.util.List;
import java.util.Locale;
import org.apache.kudu.client.Status;
import org.jspecify.annotations.Nullable;

/** Says why a row of a batch was not written. */
final class Rejections {
  private final KuduSnapshot target;
  private final Cells cells;

  /** The batch's values. */
  interface Cells {
    @Nullable Object value(int column, int row);
  }

  Rejections(KuduSnapshot target, Cells cells) {
    this.target = target;
    this.cells = cells;
  }

  /** Null if Kudu's error is no fault of the row, as for a delete that need find nothing. */
  @Nullable Rejection of(Mutation mutation, Status status, boolean inNoRange) {
    int row = mutation.row();
    if (status.isAlreadyPresent()) {
      return duplicate(row);
    }
    if (!status.isNotFound()) {
      return status.isImmutable()
          ? rejection(
              row,
              ErrorCode.INVALID_VALUE,
              "Kudu cannot change the row of %s with %s: %s",
              name(),
              describeKey(row),
              Failures.detail(status))
          : beyondLimits(row, Failures.detail(status));
    }
    if (inNoRange && !mutation.sent().usesOnlyKey()) {
      return rejection(
          row,
          ErrorCode.NO_RANGE_PARTITION,
          "No range partition of %s holds %s: add one with ALTER TABLE ... ADD RANGE PARTITION",
          name(),
          describe(
              requireNonNull(target.entry().definition().partitioning().range()).columns(), row));
    }
    return mutation.sent() == Operation.DELETE_IF_PRESENT ? null : missing(mutation);
  }

  Rejection missing(Mutation mutation) {
    Column lacking = mutation.lacking();
    return lacking != null
        ? incomplete(mutation.row(), lacking)
        : rejection(
            mutation.row(),
            ErrorCode.KEY_NOT_FOUND,
            "Key not found: %s has no row with %s to update or delete",
            name(),
            describeKey(mutation.row()));
  }

  private Rejection duplicate(int row) {
    return rejection(
        row,
        ErrorCode.DUPLICATE_KEY,
        "Duplicate key: %s already has a row with %s. Use an upsert to replace it",
        name(),
        describeKey(row));
  }

  Rejection numberedByKudu(int row) {
    return rejection(
        row,
        ErrorCode.NOT_SUPPORTED,
        "Kudu numbers the rows of %s itself, so Tarn could not take a new one back: add rows and"
            + " change keys with another client",
        name());
  }

  Rejection nullRefused(int row, Place place) {
    return place.stored().isAutoIncrementing()
        ? numberedByKudu(row)
        : rejection(
            row,
            ErrorCode.NULL_NOT_ALLOWED,
            "%s.%s is %s, so it cannot be NULL or missing: give it a value",
            name(),
            place.column().name(),
            place.inKey() ? "part of the primary key" : "NOT NULL");
  }

  Rejection incomplete(int row, Column column) {
    return rejection(
        row,
        ErrorCode.NULL_NOT_ALLOWED,
        "A new row of %s lacks %s, which is NOT NULL and has no default: give it a value",
        name(),
        column.name());
  }

  Rejection beyondLimits(int row, String detail) {
    return rejection(
        row,
        ErrorCode.VALUE_OUT_OF_RANGE,
        "Kudu cannot store the row of %s with %s (%s). By default a cell holds 64 KiB and a key 16"
            + " KiB, and dates run from the year 1 to 9999",
        name(),
        describeKey(row),
        detail);
  }

  private String describeKey(int row) {
    return describe(target.mapping().schema().primaryKey(), row);
  }

  private String describe(List<String> columns, int row) {
    return columns.stream()
        .map(
            name -> {
              int position = target.mapping().schema().indexOf(name);
              String text =
                  Values.literal(
                      target.mapping().schema().columns().get(position).type(),
                      cells.value(position, row));
              return name + " = " + (text.length() > 80 ? text.substring(0, 80) + "..." : text);
            })
        .collect(joining(", "));
  }

  private TableName name() {
    return target.entry().name();
  }

  @FormatMethod
  private static Rejection rejection(int row, ErrorCode code, String format, Object... arguments) {
    return new Rejection(row, code, String.format(Locale.ROOT, format, arguments));
  }
}
