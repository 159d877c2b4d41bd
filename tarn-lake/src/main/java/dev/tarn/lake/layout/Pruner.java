package dev.tarn.lake.layout;

import dev.tarn.core.scan.Filter;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.rows.Rows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Decides which data files a filter needs. Hash and range levels prune where the filter fixes their
 * columns. Statistics do the rest: for inequalities on ranges and for Iceberg's other transforms, a
 * file's bounds are at least as tight as its partition's.
 */
public final class Pruner {
  private final Filter filter;
  private final Schema schema;
  private final IntFunction<Layout> layouts;
  private final Map<Integer, List<Restriction>> restrictions = new HashMap<>();

  public Pruner(Filter filter, Schema schema, IntFunction<Layout> layouts) {
    this.filter = filter;
    this.schema = schema;
    this.layouts = layouts;
  }

  public boolean mayMatch(DataFile file, Partition partition) {
    for (Restriction restriction :
        restrictions.computeIfAbsent(partition.specId(), this::restrict)) {
      Object value = partition.values().get(restriction.position());
      Level level = restriction.level();
      // Another engine does not know what a hidden column means.
      boolean trusted =
          level.explains(value) && (!level.isHidden() || TableFolder.isOwn(file.location()));
      if (trusted && !restriction.values().contains(value)) {
        return false;
      }
    }
    return new FileStatistics(file, schema).mayMatch(filter);
  }

  private List<Restriction> restrict(int specId) {
    List<Level> levels = layouts.apply(specId).levels();
    List<Restriction> found = new ArrayList<>();
    for (int i = 0; i < levels.size(); i++) {
      Level level = levels.get(i);
      Rows fixed =
          level instanceof Level.Transformed
              ? null
              : FixedValues.of(filter, level.columns()).orElse(null);
      if (fixed != null) {
        Level.Codes codes = level.code(fixed, fixed.all());
        Set<@Nullable Object> values = new HashSet<>();
        Arrays.stream(codes.codes()).forEach(code -> values.add(codes.value().apply(code)));
        found.add(new Restriction(level, i, values));
      }
    }
    return found;
  }

  private record Restriction(Level level, int position, Set<@Nullable Object> values) {}
}
