package dev.tarn.lake.catalog;

import static java.util.stream.Collectors.joining;

import dev.tarn.lake.io.TableFolder;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Leases and pins among a REST catalog's records. Each is named by its table's id and its holder,
 * and its text is numbers with spaces between.
 */
final class RestHolds implements Holds {
  private static final String LEASE = "lake.lease";
  private static final String PIN = "lake.pin";
  private static final String DROPPED = "lake.dropped";

  private final RestRecords records;

  RestHolds(RestRecords records) {
    this.records = records;
  }

  @Override
  public void putLease(String tableId, String holder, long sequence, long expiresAt) {
    records.change(LEASE, leases -> leases.put(tableId + " " + holder, sequence + " " + expiresAt));
  }

  @Override
  public void removeLease(String tableId, String holder) {
    records.change(LEASE, leases -> leases.remove(tableId + " " + holder));
  }

  @Override
  public void removeLeases(String holder, long now) {
    records.change(
        LEASE,
        leases ->
            leases
                .entrySet()
                .removeIf(
                    lease ->
                        lease.getKey().endsWith(" " + holder)
                            || numbers(lease.getValue()).get(1) < now));
  }

  @Override
  public long lowestLease(String tableId, long now) {
    return of(LEASE, tableId)
        .filter(lease -> lease.get(1) >= now)
        .mapToLong(lease -> lease.get(0))
        .min()
        .orElse(Long.MAX_VALUE);
  }

  @Override
  public long lowestPin(String tableId) {
    return of(PIN, tableId).flatMap(List::stream).min(Long::compare).orElse(Long.MAX_VALUE);
  }

  @Override
  public void pin(String tableId, String owner, Set<Long> versions) {
    records.change(
        PIN, pins -> pins.compute(tableId + " " + owner, (name, old) -> text(versions.stream())));
  }

  @Override
  public void dropPinsBelow(String tableId, long version) {
    records.change(
        PIN,
        pins ->
            List.copyOf(pins.keySet()).stream()
                .filter(name -> name.startsWith(tableId + " "))
                .forEach(
                    name ->
                        pins.computeIfPresent(
                            name,
                            (same, old) -> text(numbers(old).stream().filter(v -> v >= version)))));
  }

  void noteDropped(TableFolder folder) {
    dropPinsBelow(folder.name(), Long.MAX_VALUE);
    records.change(DROPPED, dropped -> dropped.put(folder.name(), folder.location()));
  }

  @Override
  public Map<String, String> droppedTables() {
    return records.list(DROPPED);
  }

  @Override
  public void forgetDroppedTable(String tableId) {
    records.change(DROPPED, dropped -> dropped.remove(tableId));
  }

  private Stream<List<Long>> of(String kind, String tableId) {
    return records.list(kind).entrySet().stream()
        .filter(entry -> entry.getKey().startsWith(tableId + " "))
        .map(entry -> numbers(entry.getValue()));
  }

  private static List<Long> numbers(String text) {
    return Stream.of(text.split(" ", -1)).map(Long::valueOf).toList();
  }

  /** Null for no numbers, which removes the record. */
  private static @Nullable String text(Stream<Long> numbers) {
    String text = numbers.sorted().map(String::valueOf).collect(joining(" "));
    return text.isEmpty() ? null : text;
  }
}
