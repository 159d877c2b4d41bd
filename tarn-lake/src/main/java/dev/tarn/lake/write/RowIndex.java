package dev.tarn.lake.write;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.scan.Scan;
import dev.tarn.core.scan.ScanPart;
import dev.tarn.core.scan.ScanPart.ParquetFile;
import dev.tarn.core.table.Column;
import dev.tarn.lake.commit.NewFile;
import dev.tarn.lake.definition.TableShape;
import dev.tarn.lake.index.Address;
import dev.tarn.lake.index.KeyIndex;
import dev.tarn.lake.index.Keys;
import dev.tarn.lake.log.LogTail;
import dev.tarn.lake.parquet.DataFileReader;
import dev.tarn.lake.rows.Rows;
import dev.tarn.lake.state.DataEntry;
import dev.tarn.lake.state.TableState;
import dev.tarn.lake.state.Warehouse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;
import org.roaringbitmap.RoaringBitmap;

/** A table's {@link KeyIndex}, and the data files that the places of its addresses stand for. */
final class RowIndex implements AutoCloseable {
  private final List<Column> key;
  private final DataFileReader keyReader;
  private final KeyIndex keys;
  private final Map<String, Integer> places = new HashMap<>();
  private final Map<Integer, DataEntry> files = new HashMap<>();
  private int nextPlace = Address.FIRST_FILE;

  // A cautious guess until rows have been fetched: file sizes say little about rows in memory.
  private long fetchedRowBytes = 2048;

  RowIndex(Warehouse warehouse, TableShape shape, long expectedRows) {
    this.key = shape.key();
    this.keyReader = new DataFileReader(warehouse.reader(), shape.schema(), key);
    this.keys = new KeyIndex(key, expectedRows, warehouse.indexBudget());
  }

  KeyIndex keys() {
    return keys;
  }

  /**
   * Reads the keys of data files, given oldest first.
   *
   * @param duplicates takes the address of each row that a newer one of the same key hides
   */
  void load(
      Collection<DataEntry> entries,
      Function<DataEntry, RoaringBitmap> deleted,
      LongConsumer duplicates) {
    load(entries, deleted, KeyOwner.ALL, duplicates);
  }

  /** Reads just the keys of one owner. */
  void load(
      Collection<DataEntry> entries,
      Function<DataEntry, RoaringBitmap> deleted,
      KeyOwner owner,
      LongConsumer duplicates) {
    int[] placeOfPart = entries.stream().mapToInt(this::place).toArray();
    keyReader.read(
        entries.stream().map(entry -> entry.without(deleted.apply(entry))).toList(),
        rows -> true,
        chunk -> {
          Keys read = Keys.of(chunk.rows(), 0);
          IntPredicate owned = owner.owns(chunk.rows(), read);
          for (int row = 0; row < read.size(); row++) {
            keys.prefetch(read, row);
            if (!owned.test(row)) {
              continue;
            }
            long address = Address.of(placeOfPart[chunk.part(row)], chunk.position(row));
            long other = keys.put(read, row, address);
            if (other != Address.NONE) {
              keys.put(read, row, Math.max(address, other));
              duplicates.accept(Math.min(address, other));
            }
          }
        });
  }

  void load(LogTail log) {
    Keys logged = Keys.of(log.rows().as(key), 0);
    for (int row : log.live().toArray()) {
      keys.put(logged, row, Address.of(Address.LOG, row));
    }
  }

  int place(DataEntry entry) {
    return places.computeIfAbsent(
        entry.location(),
        unused -> {
          files.put(nextPlace, entry);
          return nextPlace++;
        });
  }

  /** The file at a place. Its list of delete files may be out of date. */
  DataEntry file(int place) {
    return requireNonNull(files.get(place));
  }

  /** About how much memory the stored values of one partial update take. */
  long fetchedRowBytes() {
    return fetchedRowBytes;
  }

  void noteFetched(Rows rows) {
    if (rows.size() > 0) {
      fetchedRowBytes = rows.bytes() / rows.size();
    }
  }

  void forget(DataEntry entry) {
    files.remove(places.remove(entry.location()));
  }

  /**
   * Follows rows into new files. {@code origin} turns their origins into this index's addresses.
   */
  void follow(List<NewFile> written, LongUnaryOperator origin) {
    for (NewFile file : written) {
      int place = place(file.entry());
      keys.relocate(
          file.hashes(),
          row -> origin.applyAsLong(file.origins()[row]),
          row -> Address.of(place, row));
    }
  }

  /** Just the rows that have the given keys, in the state that this index reflects. */
  Scan scan(TableState state, Rows wanted) {
    AddressSet found = new AddressSet();
    Keys read = Keys.of(wanted, 0);
    for (int row = 0; row < read.size(); row++) {
      found.add(keys.get(read, row));
    }
    List<ScanPart> parts = new ArrayList<>(parts(found.inFiles()));
    parts.addAll(state.logged(found.inLog(), state.shape().stored()));
    return new Scan(parts, state.dataFiles().size());
  }

  /** Just the given positions of some places, in the map's order. */
  List<ParquetFile> parts(Map<Integer, RoaringBitmap> positions) {
    return positions.entrySet().stream().map(at -> file(at.getKey()).only(at.getValue())).toList();
  }

  @Override
  public void close() {
    keys.close();
  }
}
