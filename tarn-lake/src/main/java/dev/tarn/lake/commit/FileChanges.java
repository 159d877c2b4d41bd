package dev.tarn.lake.commit;

import dev.tarn.core.table.Column;
import dev.tarn.core.table.DeleteMode;
import dev.tarn.lake.deletes.DeleteCache;
import dev.tarn.lake.rows.Rows;
import dev.tarn.lake.state.DataEntry;
import dev.tarn.lake.state.FileSet;
import dev.tarn.lake.state.Head;
import dev.tarn.lake.state.TableState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.RoaringBitmap;

/** What one snapshot does to the files of the one before it. It never leaves a dangling delete. */
public final class FileChanges {
  private static final RoaringBitmap NONE = new RoaringBitmap();

  private final FileSet before;
  private final Map<String, DataEntry> added = new LinkedHashMap<>();
  private final Map<String, DataEntry> removed = new LinkedHashMap<>();
  private final Map<String, RoaringBitmap> deleted = new HashMap<>();
  private final Set<DeleteCache.Id> obsolete = new HashSet<>();

  public FileChanges(FileSet before) {
    this.before = before;
  }

  public void add(DataEntry entry) {
    added.put(entry.location(), entry);
  }

  public void remove(DataEntry entry) {
    removed.put(entry.location(), entry);
    rewriteDeletesOf(entry);
  }

  /** Deletes rows of a file that is there already, or has been added. */
  public void delete(String location, RoaringBitmap positions) {
    if (!before.data().containsKey(location) && !added.containsKey(location)) {
      throw new IllegalStateException("The table has no file " + location);
    }
    if (!positions.isEmpty()) {
      deleted.merge(location, positions, (earlier, more) -> RoaringBitmap.or(earlier, more));
    }
  }

  /** Deletes the rows of some files that a test of some of their columns picks. */
  public void deleteWhere(
      TableState state,
      List<DataEntry> entries,
      List<Column> columns,
      Function<Rows, IntPredicate> test) {
    List<RoaringBitmap> picked = entries.stream().map(unused -> new RoaringBitmap()).toList();
    state
        .head()
        .warehouse()
        .reader()
        .read(
            entries.stream().map(entry -> entry.without(state.deleted(entry))).toList(),
            columns,
            chunk ->
                IntStream.range(0, chunk.rows().size())
                    .filter(test.apply(chunk.rows()))
                    .forEach(row -> picked.get(chunk.part(row)).add(chunk.position(row))));
    for (int i = 0; i < entries.size(); i++) {
      delete(entries.get(i).location(), picked.get(i));
    }
  }

  /** Replaces the delete files that a data file has, also where it shares them. */
  public void rewriteDeletesOf(DataEntry entry) {
    entry.deletes().forEach(file -> obsolete.add(DeleteCache.Id.of(file)));
  }

  public boolean isEmpty() {
    return added.isEmpty() && removed.isEmpty() && deleted.isEmpty() && obsolete.isEmpty();
  }

  List<DataFile> addedData() {
    return added.values().stream().map(DataEntry::file).toList();
  }

  List<DataFile> removedData() {
    return removed.values().stream().map(DataEntry::file).toList();
  }

  /** The delete files that a snapshot adds and removes. */
  record Deletes(List<DeleteFile> added, List<DeleteFile> removed) {}

  Deletes writeDeletes(Head head, DeleteMode mode) {
    List<DeleteWriter.Target> targets = new ArrayList<>();
    Set<DeleteCache.Id> kept = new HashSet<>();
    for (DataEntry entry :
        Stream.concat(before.data().values().stream(), added.values().stream()).toList()) {
      if (removed.containsKey(entry.location())) {
        continue;
      }
      RoaringBitmap fresh = deleted.getOrDefault(entry.location(), NONE);
      List<DeleteFile> absorbed = absorbed(entry, fresh, mode);
      entry.deletes().stream()
          .filter(file -> !absorbed.contains(file))
          .forEach(file -> kept.add(DeleteCache.Id.of(file)));
      RoaringBitmap earlier =
          head.warehouse().deletes().positions(head.folder(), entry.location(), absorbed);
      if (!fresh.isEmpty() || !earlier.isEmpty()) {
        RoaringBitmap positions = RoaringBitmap.or(earlier, fresh);
        positions.runOptimize();
        targets.add(new DeleteWriter.Target(entry, positions));
      }
    }
    return new Deletes(
        new DeleteWriter(head).write(targets, mode),
        before.deletes().stream()
            .map(listed -> (DeleteFile) listed.file())
            .filter(file -> !kept.contains(DeleteCache.Id.of(file)))
            .toList());
  }

  /** The delete files whose positions in a data file go into the new one. */
  private List<DeleteFile> absorbed(DataEntry entry, RoaringBitmap fresh, DeleteMode mode) {
    Predicate<DeleteFile> replaced = file -> obsolete.contains(DeleteCache.Id.of(file));
    if (fresh.isEmpty() && entry.deletes().stream().noneMatch(replaced)) {
      return List.of();
    }
    return switch (mode) {
      case VECTOR -> entry.deletes();
      case FILE ->
          entry.deletes().stream().filter(replaced.or(ContentFileUtil::isFileScoped)).toList();
      case PARTITION -> entry.deletes().stream().filter(replaced).toList();
    };
  }
}
