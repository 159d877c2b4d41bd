package dev.tarn.lake.write;

import dev.tarn.core.table.Column;
import dev.tarn.lake.index.Address;
import dev.tarn.lake.io.Workers;
import dev.tarn.lake.parquet.DataFileReader;
import dev.tarn.lake.parquet.RowPicker;
import dev.tarn.lake.rows.Cells;
import dev.tarn.lake.rows.Rows;
import dev.tarn.lake.state.TableState;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.IntToLongFunction;
import java.util.stream.LongStream;
import org.roaringbitmap.RoaringBitmap;

/** Rows that lie in the log or in data files, fetched together. */
final class OldRows {
  private final Rows logged;
  private final Rows fetched;
  private final AddressMap fetchedAt;

  /** Fetches some columns of the rows at the given addresses. */
  OldRows(TableState state, RowIndex index, List<Column> columns, LongStream addresses) {
    AddressSet wanted = new AddressSet();
    addresses.forEach(wanted::add);
    this.logged = state.log().rows().as(columns);
    this.fetched = Rows.create(columns);
    this.fetchedAt = new AddressMap(Math.toIntExact(wanted.count()));
    Map<Integer, RoaringBitmap> left = pick(state, index, wanted.inFiles());
    List<Integer> places = List.copyOf(left.keySet());
    state
        .head()
        .warehouse()
        .reader()
        .read(
            index.parts(left),
            columns,
            chunk ->
                add(
                    chunk.rows(),
                    row -> Address.of(places.get(chunk.part(row)), chunk.position(row))));
    index.noteFetched(fetched);
  }

  /** Fetches what needs no query, and returns the rest. A query gets remote files side by side. */
  private Map<Integer, RoaringBitmap> pick(
      TableState state, RowIndex index, Map<Integer, RoaringBitmap> wanted) {
    DataFileReader reader =
        new DataFileReader(
            state.head().warehouse().reader(), state.shape().schema(), fetched.columns());
    Map<Integer, RoaringBitmap> left = new ConcurrentSkipListMap<>(wanted);
    Workers.forEach(
        List.copyOf(wanted.entrySet()),
        at -> {
          RowPicker picker =
              reader.picker(index.file(at.getKey()).only(at.getValue())).orElse(null);
          if (picker != null) {
            int[] positions = at.getValue().toArray();
            Rows picked = Rows.create(fetched.columns());
            picker.pick(positions, picked);
            add(picked, row -> Address.of(at.getKey(), positions[row]));
            left.remove(at.getKey());
          }
        });
    return left;
  }

  private synchronized void add(Rows rows, IntToLongFunction address) {
    int first = fetched.size();
    for (int row = 0; row < rows.size(); row++) {
      fetchedAt.put(address.applyAsLong(row), first + row);
    }
    fetched.addAll(rows, rows.all());
  }

  /** Adds one cell of a fetched row to a column. */
  void copy(long address, int column, Cells target) {
    if (Address.place(address) == Address.LOG) {
      target.add(logged.cells().get(column), Address.position(address));
    } else {
      target.add(fetched.cells().get(column), fetchedAt.get(address));
    }
  }
}
