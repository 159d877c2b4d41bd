package dev.tarn.lake.layout;

import dev.tarn.core.scan.Filter;
import dev.tarn.core.table.Column;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import dev.tarn.lake.io.TableFolder;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** What a data file's column statistics rule out. Whatever they do not cover may be there. */
public final class FileStatistics {
  private final DataFile file;
  private final Schema schema;

  public FileStatistics(DataFile file, Schema schema) {
    this.file = file;
    this.schema = schema;
  }

  public boolean mayMatch(Filter filter) {
    if (filter instanceof Filter.And and) {
      return and.terms().stream().allMatch(this::mayMatch);
    } else if (filter instanceof Filter.Or or) {
      return or.terms().stream().anyMatch(this::mayMatch);
    } else if (filter instanceof Filter.Compare compare) {
      return mayMatch(compare.column(), compare.comparison(), List.of(compare.value()));
    } else if (filter instanceof Filter.In in) {
      return mayMatch(in.column(), Filter.Comparison.EQUAL, in.values());
    } else if (filter instanceof Filter.IsNull isNull) {
      return !isCount(file.nullValueCounts(), isNull.column(), 0);
    }
    return !isAllNull(((Filter.IsNotNull) filter).column());
  }

  private boolean mayMatch(Column column, Filter.Comparison comparison, List<Object> values) {
    if (isAllNull(column)) {
      return false;
    }
    DataType type = column.type();
    Object lower = bound(file.lowerBounds(), column);
    Object upper = bound(file.upperBounds(), column);
    if (type.isFloatingPoint() && !isCount(file.nanValueCounts(), column, 0)) {
      // Bounds leave NaN out, and it is above every number.
      upper = null;
    }
    for (Object value : values) {
      int low = lower == null ? -1 : Values.compare(type, lower, value);
      int high = upper == null ? 1 : Values.compare(type, upper, value);
      boolean possible =
          switch (comparison) {
            case EQUAL -> low <= 0 && high >= 0;
            case NOT_EQUAL -> low != 0 || high != 0;
            case LESS -> low < 0;
            case LESS_OR_EQUAL -> low <= 0;
            case GREATER -> high > 0;
            case GREATER_OR_EQUAL -> high >= 0;
          };
      if (possible) {
        return true;
      }
    }
    return false;
  }

  private boolean isAllNull(Column column) {
    return isCount(file.nullValueCounts(), column, file.recordCount());
  }

  private static boolean isCount(@Nullable Map<Integer, Long> counts, Column column, long count) {
    return counts != null && Long.valueOf(count).equals(counts.get(column.id()));
  }

  private @Nullable Object bound(@Nullable Map<Integer, ByteBuffer> bounds, Column column) {
    ByteBuffer bytes = bounds == null ? null : bounds.get(column.id());
    Type type = schema.findType(column.id());
    // Other engines disagree on the order of UUIDs.
    if (bytes == null
        || type == null
        || (type.typeId() == Type.TypeID.UUID && !TableFolder.isOwn(file.location()))) {
      return null;
    }
    Object value = Conversions.fromByteBuffer(type, bytes);
    if (value instanceof Number number && Double.isNaN(number.doubleValue())) {
      return null;
    }
    return value instanceof CharSequence text ? text.toString() : value;
  }
}
