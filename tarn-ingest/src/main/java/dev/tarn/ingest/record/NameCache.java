package dev.tarn.ingest.record;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Remembers what was worked out for each field name. Records mostly repeat their fields in order,
 * so the name last seen at the same place is tried first, which takes no string and no hashing.
 */
public final class NameCache<T> {
  private static final int MAX_NAMES = 10_000;

  private final Function<String, T> compute;
  private final Map<String, Entry<T>> byName = new HashMap<>();
  private final List<Entry<T>> byPlace = new ArrayList<>();

  public NameCache(Function<String, T> compute) {
    this.compute = compute;
  }

  /** The value for a field. Places must be asked for in order, from 0. */
  public T get(InputRecord record, int field, int place) {
    if (place < byPlace.size() && record.hasName(field, byPlace.get(place).name)) {
      return byPlace.get(place).value;
    }
    if (byName.size() == MAX_NAMES) {
      byName.clear();
    }
    Entry<T> entry =
        byName.computeIfAbsent(
            record.name(field), name -> new Entry<>(Name.of(name), compute.apply(name)));
    if (place < byPlace.size()) {
      byPlace.set(place, entry);
    } else {
      byPlace.add(entry);
    }
    return entry.value;
  }

  private record Entry<T>(Name name, T value) {}
}
