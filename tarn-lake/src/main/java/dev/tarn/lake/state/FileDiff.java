package dev.tarn.lake.state;

import dev.tarn.core.scan.ScanPart;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Function;
import org.roaringbitmap.RoaringBitmap;

/** The rows of data files that came and went over some stretches of a table's history. */
public final class FileDiff {
  private static final RoaringBitmap NONE = new RoaringBitmap();

  private final Map<String, Net> files = new LinkedHashMap<>();

  /** A table's data files at one end of a stretch. */
  public interface End {
    /** By location. */
    Map<String, DataEntry> data();

    RoaringBitmap deleted(DataEntry entry);
  }

  /**
   * Takes in one stretch.
   *
   * @param mayDiffer whether a file that both ends have, as given by each, may have other deletes
   */
  public void add(End earlier, End later, BiPredicate<DataEntry, DataEntry> mayDiffer) {
    for (DataEntry entry : later.data().values()) {
      DataEntry old = earlier.data().get(entry.location());
      if (old == null) {
        net(entry).change(live(later, entry), NONE);
      } else if (mayDiffer.test(old, entry)) {
        RoaringBitmap was = earlier.deleted(old);
        RoaringBitmap is = later.deleted(entry);
        net(entry).change(RoaringBitmap.andNot(was, is), RoaringBitmap.andNot(is, was));
      }
    }
    for (DataEntry old : earlier.data().values()) {
      if (!later.data().containsKey(old.location())) {
        net(old).change(NONE, live(earlier, old));
      }
    }
  }

  public List<ScanPart> added() {
    return parts(Net::added);
  }

  public List<ScanPart> removed() {
    return parts(Net::removed);
  }

  private List<ScanPart> parts(Function<Net, RoaringBitmap> side) {
    return files.values().stream()
        .filter(net -> !side.apply(net).isEmpty())
        .<ScanPart>map(net -> net.entry().only(side.apply(net)))
        .toList();
  }

  private static RoaringBitmap live(End end, DataEntry entry) {
    return RoaringBitmap.flip(end.deleted(entry), 0L, entry.rows());
  }

  private Net net(DataEntry entry) {
    return files.computeIfAbsent(
        entry.location(), unused -> new Net(entry, new RoaringBitmap(), new RoaringBitmap()));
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
