package dev.tarn.lake.layout;

import dev.tarn.core.table.Column;
import dev.tarn.lake.definition.HiddenLevel;
import dev.tarn.lake.definition.TableShape;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.rows.Rows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.jspecify.annotations.Nullable;

/** How one partition spec divides a table's rows. */
public final class Layout {
  private static final Pattern BUCKET = Pattern.compile("bucket\\[(\\d+)]");
  private static final int MAX_DIRECT_GROUPS = 1 << 16;

  private final PartitionSpec spec;
  private final List<Level> levels;

  public Layout(TableShape shape, PartitionSpec spec) {
    this.spec = spec;
    this.levels = spec.fields().stream().map(field -> level(shape, field)).toList();
  }

  private Level level(TableShape shape, PartitionField field) {
    HiddenLevel hidden = shape.hiddenLevels().get(field.sourceId());
    if (hidden != null) {
      List<Column> columns = hidden.columns().stream().map(shape::column).toList();
      return switch (hidden.kind()) {
        case HASH -> new Level.Buckets(columns, hidden.buckets(), Level.Source.HIDDEN_HASH);
        case ASSIGNED -> new Level.Buckets(columns, hidden.buckets(), Level.Source.ASSIGNED);
        case RANGE -> new Level.Range(new RangeFinder(shape));
      };
    }
    Column column = shape.column(field.sourceId());
    Matcher bucket = BUCKET.matcher(field.transform().toString());
    return bucket.matches()
        ? new Level.Buckets(
            List.of(column), Integer.parseInt(bucket.group(1)), Level.Source.TRANSFORM)
        : new Level.Transformed(column, field, spec.schema().findType(field.sourceId()));
  }

  public PartitionSpec spec() {
    return spec;
  }

  List<Level> levels() {
    return levels;
  }

  public boolean uses(Column column) {
    return levels.stream().anyMatch(level -> level.columns().contains(column));
  }

  /** Whether only Tarn can tell a row's partition. */
  private boolean hasHiddenLevels() {
    return levels.stream().anyMatch(Level::isHidden);
  }

  /** Whether all of a file's rows are known to lie where this layout puts them. */
  public boolean vouchesFor(Partition partition, String location) {
    return partition.specId() == spec.specId()
        && (!hasHiddenLevels() || TableFolder.isOwn(location));
  }

  /** Sorts rows into their partitions, keeping their order. */
  public Map<Partition, int[]> divide(Rows rows, int[] positions) {
    int[] groups = new int[positions.length];
    List<List<@Nullable Object>> values = List.of(List.of());
    for (Level level : levels) {
      values = refine(groups, values, level.code(rows, positions));
    }
    int[] sizes = new int[values.size()];
    for (int group : groups) {
      sizes[group]++;
    }
    int[][] members = Arrays.stream(sizes).mapToObj(int[]::new).toArray(int[][]::new);
    for (int i = positions.length - 1; i >= 0; i--) {
      members[groups[i]][--sizes[groups[i]]] = positions[i];
    }
    Map<Partition, int[]> partitions = new LinkedHashMap<>();
    for (int group = 0; group < members.length; group++) {
      if (members[group].length > 0) {
        partitions.put(new Partition(spec.specId(), values.get(group)), members[group]);
      }
    }
    return partitions;
  }

  /** Splits the groups by one more level, renumbering them, and returns their values. */
  private static List<List<@Nullable Object>> refine(
      int[] groups, List<List<@Nullable Object>> values, Level.Codes level) {
    long combinations = (long) values.size() * level.count();
    int[] direct = new int[combinations <= MAX_DIRECT_GROUPS ? (int) combinations : 0];
    Map<Long, Integer> sparse = new HashMap<>();
    List<List<@Nullable Object>> refined = new ArrayList<>();
    for (int i = 0; i < groups.length; i++) {
      long combination = (long) groups[i] * level.count() + level.codes()[i];
      int number =
          direct.length > 0 ? direct[(int) combination] : sparse.getOrDefault(combination, 0);
      if (number == 0) {
        List<@Nullable Object> longer = new ArrayList<>(values.get(groups[i]));
        longer.add(level.value().apply(level.codes()[i]));
        refined.add(longer);
        number = refined.size();
        if (direct.length > 0) {
          direct[(int) combination] = number;
        } else {
          sparse.put(combination, number);
        }
      }
      groups[i] = number - 1;
    }
    return refined;
  }

  /** The partition's bucket. Nested hash levels count as digits, the outermost first. */
  public @Nullable Integer bucket(Partition partition) {
    Integer bucket = null;
    for (int i = 0; i < levels.size(); i++) {
      if (levels.get(i) instanceof Level.Buckets level) {
        if (!(partition.values().get(i) instanceof Integer digit)) {
          return null;
        }
        bucket = (bucket == null ? 0 : bucket * level.buckets()) + digit;
      }
    }
    return bucket;
  }

  /** How many buckets each partition has. */
  public int bucketCount() {
    return bucketLevels().stream().mapToInt(Level.Buckets::buckets).reduce(1, (a, b) -> a * b);
  }

  /** Whether these columns alone decide a row's bucket. */
  public boolean isBucketedBy(List<Column> columns) {
    return bucketLevels().stream().allMatch(level -> columns.containsAll(level.columns()));
  }

  /** Each row's {@link #bucket}, in which a null that has no bucket counts as the digit 0. */
  public int[] buckets(Rows rows) {
    int[] buckets = new int[rows.size()];
    for (Level.Buckets level : bucketLevels()) {
      int[] digits = level.code(rows, rows.all()).codes();
      Arrays.setAll(buckets, row -> buckets[row] * level.buckets() + digits[row] % level.buckets());
    }
    return buckets;
  }

  private List<Level.Buckets> bucketLevels() {
    return levels.stream()
        .filter(Level.Buckets.class::isInstance)
        .map(Level.Buckets.class::cast)
        .toList();
  }

  public @Nullable Integer rangeId(Partition partition) {
    for (int i = 0; i < levels.size(); i++) {
      if (levels.get(i) instanceof Level.Range) {
        return (Integer) partition.values().get(i);
      }
    }
    return null;
  }

  /** The partition's values as text, without its bucket. */
  public String describe(Partition partition) {
    StringJoiner text = new StringJoiner("/");
    for (int i = 0; i < levels.size(); i++) {
      if (levels.get(i) instanceof Level.Range range) {
        text.add(range.finder().describe(partition.values().get(i)));
      } else if (levels.get(i) instanceof Level.Transformed transformed) {
        text.add(transformed.describe(partition.values().get(i)));
      }
    }
    return text.toString();
  }
}
