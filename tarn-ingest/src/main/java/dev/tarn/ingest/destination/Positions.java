package dev.tarn.ingest.destination;

import dev.tarn.core.table.TableName;
import dev.tarn.ingest.source.Segment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How far each table has come in one segment. */
final class Positions {
  /** Reads an entry of a table's state. */
  interface States {
    @Nullable String get(TableName table, String key);
  }

  private final Segment segment;
  private final @Nullable String key;
  private final States states;
  private final Map<TableName, Long> held = new LinkedHashMap<>();
  private final Map<TableName, Boolean> admitted = new HashMap<>();
  private @Nullable TableName lastTable;
  private long lastHeld;
  private long furthest;

  Positions(Segment segment, States states) {
    this.segment = segment;
    this.key = segment.positionKey().orElse(null);
    this.states = states;
  }

  /** The position from which a pass for just one table can start. */
  @Nullable String start(@Nullable TableName onlyTable) {
    return onlyTable != null && key != null && heldUpTo(onlyTable) > 0
        ? states.get(onlyTable, key)
        : null;
  }

  /** The offset before which the table has every record. */
  long heldUpTo(TableName table) {
    if (!table.equals(lastTable)) {
      lastHeld = held.computeIfAbsent(table, this::read);
      lastTable = table;
      furthest = Math.max(furthest, lastHeld);
    }
    return lastHeld;
  }

  /** Whether the table still lacks an atomic segment. If so, its next commit has the receipt. */
  boolean admits(TableSink sink) {
    return !segment.isAtomic()
        || admitted.computeIfAbsent(
            sink.name(),
            name -> {
              Optional<Map<String, String>> receipt = segment.receipt(sink.state().stored());
              receipt.ifPresent(entries -> entries.forEach(sink::setState));
              return receipt.isPresent();
            });
  }

  /** The furthest that any table seen so far had come: errors before it have been stored. */
  long furthest() {
    return furthest;
  }

  /** The tables seen so far that had not come as far as an offset. */
  List<TableName> behind(long offset) {
    return held.entrySet().stream()
        .filter(table -> table.getValue() < offset)
        .map(Map.Entry::getKey)
        .toList();
  }

  private long read(TableName table) {
    String position = key == null ? null : states.get(table, key);
    try {
      return position == null ? 0 : segment.heldUpTo(position);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
