package dev.tarn.lake.state;

import dev.tarn.core.scan.Changes;
import dev.tarn.core.scan.Scan;
import dev.tarn.core.scan.ScanPart;
import dev.tarn.core.table.Column;
import dev.tarn.lake.log.LogTail;
import java.util.ArrayList;
import java.util.List;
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

  private final TableState to;
  private final FileDiff files = new FileDiff();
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
    files.add(
        earlier,
        later,
        (old, entry) ->
            !old.hasSameDeletes(entry)
                || earlier.log().removedFromFiles().containsKey(entry.location())
                || later.log().removedFromFiles().containsKey(entry.location()));
    RoaringBitmap was = earlier.log().live();
    RoaringBitmap is = later.log().live();
    boolean sameLog = earlier.base().equals(later.base());
    List<Column> columns = to.shape().stored();
    added.addAll(later.logged(sameLog ? RoaringBitmap.andNot(is, was) : is, columns));
    removed.addAll(earlier.logged(sameLog ? RoaringBitmap.andNot(was, is) : was, columns));
  }

  private Changes result() {
    added.addAll(files.added());
    removed.addAll(files.removed());
    int totalFiles = to.dataFiles().size();
    return new Changes(new Scan(added, totalFiles), new Scan(removed, totalFiles));
  }
}
