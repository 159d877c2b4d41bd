package dev.tarn.kudu.read;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.kudu.catalog.Shelf.Slot;
import dev.tarn.kudu.catalog.TableEntry;
import dev.tarn.kudu.catalog.TableEntry.Sighting;
import dev.tarn.kudu.client.KuduConnection;
import dev.tarn.kudu.schema.KuduDefinitions;
import dev.tarn.kudu.schema.Mapping;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.LocatedTablet;

/**
 * A Kudu table at one moment, which any number of scans can read alike.
 *
 * @param now the cluster's time when it was taken, in microseconds
 * @param timestamp the moment that it reads, as Kudu's hybrid timestamp
 */
public record KuduSnapshot(
    KuduConnection connection,
    KuduTable table,
    List<LocatedTablet> tablets,
    TableEntry entry,
    Mapping mapping,
    long now,
    long timestamp) {

  // Kudu's servers stop when their clocks may be further apart.
  private static final long MAX_SKEW_MICROS = 10_000_000;

  /** The table as it is now. The catalog's entry follows whatever others have done to it. */
  public static KuduSnapshot take(Slot slot, KuduConnection connection) {
    while (true) {
      TableEntry before = slot.read();
      KuduTable table = connection.find(before.kuduName()).orElseThrow(() -> gone(before));
      // The time comes first, so that every row from before it is in a listed tablet, or dropped.
      long now = connection.now(table, before.timeline().horizon());
      List<LocatedTablet> tablets = connection.tablets(table);
      TableEntry after = sighted(before, table, tablets);
      if (losesRows(before, after.seen())) {
        // Every version that held the dropped rows is earlier than this.
        slot.replace(before, after.afterLoss(connection.now(table, now + 1), "drop rows"));
      } else if (after.equals(before) || slot.replace(before, after)) {
        Mapping mapping = new Mapping(after.name(), after.definition(), table.getSchema());
        // Only an entry from after that time shows whether a writer had begun by then.
        TableEntry entry = after.isExclusive() ? slot.read() : after;
        return new KuduSnapshot(
            connection, table, tablets, entry, mapping, now, KuduConnection.timestampOf(now));
      }
    }
  }

  /** An entry with the tablets, columns and ranges that Kudu shows. */
  public static TableEntry sighted(TableEntry entry, KuduTable table, List<LocatedTablet> tablets) {
    TableEntry seen = entry.with(new Sighting(table.getTableId(), ids(tablets)));
    return entry.isDerived()
        ? seen
        : seen.with(KuduDefinitions.read(table, tablets, entry.definition()));
  }

  static String idOf(LocatedTablet tablet) {
    return new String(tablet.getTabletId(), StandardCharsets.UTF_8);
  }

  public KuduSnapshot at(long micros) {
    return atTimestamp(KuduConnection.timestampOf(micros));
  }

  public KuduSnapshot atTimestamp(long hybrid) {
    return new KuduSnapshot(connection, table, tablets, entry, mapping, now, hybrid);
  }

  /** The table with all that has been written since this was taken. */
  public KuduSnapshot later() {
    long later = connection.now(table, now);
    return new KuduSnapshot(
        connection, table, tablets, entry, mapping, later, KuduConnection.timestampOf(later));
  }

  public boolean remembers(long micros) {
    return connection.remembers(table, micros);
  }

  /** When to read a version. Empty if there is no such version, or its rows were dropped. */
  OptionalLong momentOf(long version) {
    if (!entry.isExclusive()) {
      return version < entry.timeline().floor() || version > now || tablets.isEmpty()
          ? OptionalLong.empty()
          : OptionalLong.of(version);
    }
    String seconds = table.getExtraConfig().getOrDefault("kudu.table.history_max_age_sec", "-1");
    long history = Long.parseLong(seconds) * 1_000_000;
    long margin = history < 0 ? MAX_SKEW_MICROS : Math.min(MAX_SKEW_MICROS, history / 4);
    return entry.timeline().momentOf(version, now - margin);
  }

  /** Kudu leaves a dropped range out of a scan without a word, even half way through it. */
  void checkTablets() {
    if (!ids(connection.tablets(table)).containsAll(ids(tablets))) {
      throw new TarnException(
          ErrorCode.COMMIT_CONFLICT,
          "A range partition of %s was dropped while it was being read: run the statement again",
          entry.name());
    }
  }

  // Without tablets there is no clock to read, so the floor of a shared table waits for the first.
  private static boolean losesRows(TableEntry before, Sighting now) {
    Set<String> earlier = before.seen().tablets();
    return !now.tablets().containsAll(earlier)
        || (!before.isExclusive() && earlier.isEmpty() && !now.tablets().isEmpty());
  }

  private static TarnException gone(TableEntry entry) {
    return new TarnException(
        ErrorCode.TABLE_NOT_FOUND,
        "The Kudu table %s behind %s was dropped or renamed: restore it in Kudu, or drop %s",
        entry.kuduName(),
        entry.name(),
        entry.name());
  }

  private static Set<String> ids(List<LocatedTablet> tablets) {
    return tablets.stream().map(KuduSnapshot::idOf).collect(Collectors.toUnmodifiableSet());
  }
}
