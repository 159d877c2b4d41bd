package dev.tarn.lake.layout;

import dev.tarn.core.table.Column;
import dev.tarn.lake.rows.Cells;
import dev.tarn.lake.rows.LongCells;
import dev.tarn.lake.rows.Rows;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** One field of a partition spec: how its value follows from a row. */
sealed interface Level {
  List<Column> columns();

  default boolean isHidden() {
    return this instanceof Range
        || (this instanceof Buckets level && level.source() != Source.TRANSFORM);
  }

  /** Whether a stored value is one that {@link #code} gives for the rows that have it. */
  default boolean explains(@Nullable Object value) {
    return true;
  }

  /** The level's value for each of the given rows. */
  Codes code(Rows rows, int[] positions);

  /** Values as small numbers, from 0 to below {@code count}. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared, and too long to box.
  record Codes(int[] codes, int count, IntFunction<@Nullable Object> value) {
    static Codes of(int[] positions, IntFunction<@Nullable Object> valueAt) {
      Map<@Nullable Object, Integer> numbers = new HashMap<>();
      List<@Nullable Object> values = new ArrayList<>();
      int[] codes = new int[positions.length];
      for (int i = 0; i < positions.length; i++) {
        Object value = valueAt.apply(positions[i]);
        codes[i] = numbers.computeIfAbsent(value, unused -> values.size());
        if (codes[i] == values.size()) {
          values.add(value);
        }
      }
      return new Codes(codes, values.size(), values::get);
    }
  }

  /** How a level of buckets chooses one. */
  enum Source {
    /** Iceberg's transform, which puts null in a partition of its own. */
    TRANSFORM,
    HIDDEN_HASH,
    ASSIGNED
  }

  record Buckets(List<Column> columns, int buckets, Source source) implements Level {
    @Override
    public Codes code(Rows rows, int[] positions) {
      List<Cells> cells = rows.project(columns).cells();
      Cells first = cells.get(0);
      int[] codes = new int[positions.length];
      for (int i = 0; i < positions.length; i++) {
        int row = positions[i];
        if (source == Source.ASSIGNED) {
          codes[i] = first.isNull(row) ? 0 : Math.floorMod(((LongCells) first).at(row), buckets);
        } else if (source == Source.TRANSFORM && first.isNull(row)) {
          codes[i] = buckets;
        } else {
          codes[i] = BucketHash.bucket(cells, row, buckets);
        }
      }
      return new Codes(codes, buckets + 1, code -> code == buckets ? null : code);
    }
  }

  /** Its value is a range's id, or null for a row that another engine wrote outside all ranges. */
  record Range(RangeFinder finder) implements Level {
    @Override
    public List<Column> columns() {
      return finder.columns();
    }

    // An earlier version has files of ranges that have been dropped since.
    @Override
    public boolean explains(@Nullable Object value) {
      return finder.knows(value);
    }

    @Override
    public Codes code(Rows rows, int[] positions) {
      return Codes.of(positions, finder.over(rows));
    }
  }

  /** Any other transform of Iceberg's. */
  record Transformed(Column column, PartitionField field, Type type) implements Level {
    @Override
    public List<Column> columns() {
      return List.of(column);
    }

    @Override
    public Codes code(Rows rows, int[] positions) {
      Cells cells = rows.of(column);
      Function<@Nullable Object, @Nullable Object> transform = transform().bind(type);
      return Codes.of(positions, row -> transform.apply(cells.get(row)));
    }

    String describe(@Nullable Object value) {
      String name = field.transform().isIdentity() ? column.name() : field.name();
      return name + "=" + transform().toHumanString(type, value);
    }

    @SuppressWarnings("unchecked") // Values have the same Java classes in Tarn and in Iceberg.
    private Transform<Object, Object> transform() {
      return (Transform<Object, Object>) field.transform();
    }
  }
}
