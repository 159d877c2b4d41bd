package dev.tarn.lake.state;

import dev.tarn.core.scan.Changes;
import dev.tarn.core.scan.Scan;
import dev.tarn.core.scan.ScanPart;
import dev.tarn.core.table.Column;
import dev.tarn.lake.log.LogTail;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the rows added and removed between two versions, from positions alone.
 *
 * <p>Comparing the files of the two ends would count every row that a checkpoint or a compaction
 * has moved. So the walk compares the ends of each stretch between such rewrites, and steps over
 * the rewrites themselves.
 */
final class ChangeWalk {
  private static final RoaringBitmap NONE = new RoaringBitmap();

  private final TableState to;
  private final Map<String, Net> files = new LinkedHashMap<>();
  private final List<ScanPart> added = new ArrayList<>();
  private final List<ScanPart> removed = new ArrayList<>();

  private ChangeWalk(TableState to) {
    this.to = to;
  }

  /**
   * The changes from one state to a later one of the same head.
   *
   * @param logged gives a snapshot with its log up to a version
   */
  static Changes between(
      TableState from, TableState to, BiFunction<Base, Long, TableState> logged) {
    ChangeWalk walk = new ChangeWalk(to);
    List<Base> chain = to.head().chain();
    TableState start = from;
    for (int i = chain.indexOf(from.base()) + 1; i <= chain.indexOf(to.base()); i++) {
      Base before = chain.get(i - 1);
      Base base = chain.get(i);
      boolean checkpoint = base.version() > before.version();
      // A checkpoint moves only logged rows, which matters only if the stretch began with some.
      if (base.stamp().kind() == Stamp.Kind.REWRITE && (!checkpoint || !start.log().isEmpty())) {
        walk.compare(
            start,
            checkpoint
                ? logged.apply(before, base.version())
                : new TableState(before, LogTail.EMPTY));
        start = new TableState(base, LogTail.EMPTY);
      }
    }
    walk.compare(start, to);
    return walk.result();
  }

  private void compare(TableState earlier, TableState later) {
    if (earlier.hasSameRows(later)) {
      return;
    }
    Map<String, DataEntry> before = earlier.base().files().data();
    Map<String, DataEntry> after = later.base().files().data();
    for (DataEntry entry : after.values()) {
      DataEntry old = before.get(entry.location());
      if (old == null) {
        net(entry).change(live(later, entry), NONE);
      } else if (!old.hasSameDeletes(entry)
          || earlier.log().removedFromFiles().containsKey(entry.location())
          || later.log().removedFromFiles().containsKey(entry.location())) {
        RoaringBitmap was = earlier.deleted(old);
        RoaringBitmap is = later.deleted(entry);
        net(entry).change(RoaringBitmap.andNot(was, is), RoaringBitmap.andNot(is, was));
      }
    }
    for (DataEntry old : before.values()) {
      if (!after.containsKey(old.location())) {
        net(old).change(NONE, live(earlier, old));
      }
    }
    RoaringBitmap was = earlier.log().live();
    RoaringBitmap is = later.log().live();
    boolean sameLog = earlier.base().equals(later.base());
    List<Column> columns = to.shape().stored();
    added.addAll(later.logged(sameLog ? RoaringBitmap.andNot(is, was) : is, columns));
    removed.addAll(earlier.logged(sameLog ? RoaringBitmap.andNot(was, is) : was, columns));
  }

  private static RoaringBitmap live(TableState state, DataEntry entry) {
    return RoaringBitmap.flip(state.deleted(entry), 0L, entry.rows());
  }

  private Net net(DataEntry entry) {
    return files.computeIfAbsent(
        entry.location(), unused -> new Net(entry, new RoaringBitmap(), new RoaringBitmap()));
  }

  private Changes result() {
    for (Net net : files.values()) {
      DataEntry entry = net.entry();
      if (!net.added().isEmpty()) {
        added.add(entry.only(net.added()));
      }
      if (!net.removed().isEmpty()) {
        removed.add(entry.only(net.removed()));
      }
    }
    int totalFiles = to.dataFiles().size();
    return new Changes(new Scan(added, totalFiles), new Scan(removed, totalFiles));
  }

  /** What has happened to one file so far. A row that came and went cancels out. */
  private record Net(DataEntry entry, RoaringBitmap added, RoaringBitmap removed) {
    void change(RoaringBitmap more, RoaringBitmap fewer) {
      added.or(more);
      removed.or(fewer);
      RoaringBitmap both = RoaringBitmap.and(added, removed);
      added.andNot(both);
      removed.andNot(both);
    }
  }
}
