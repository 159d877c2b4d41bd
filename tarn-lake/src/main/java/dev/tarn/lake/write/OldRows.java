package dev.tarn.lake.write;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.table.Column;
import dev.tarn.lake.index.Address;
import dev.tarn.lake.rows.Cells;
import dev.tarn.lake.rows.Rows;
import dev.tarn.lake.state.TableState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** Rows that lie in the log or in data files, fetched together. */
final class OldRows {
  private final Rows logged;
  private final Rows fetched;
  private final Map<Long, Integer> fetchedAt = new HashMap<>();

  /** Fetches some columns of the rows at the given addresses. */
  OldRows(TableState state, RowIndex index, List<Column> columns, LongStream addresses) {
    this.logged = state.log().rows().as(columns);
    this.fetched = Rows.create(columns);
    AddressSet wanted = new AddressSet();
    addresses.forEach(wanted::add);
    List<Integer> places = List.copyOf(wanted.inFiles().keySet());
    state
        .head()
        .warehouse()
        .reader()
        .read(
            index.parts(wanted.inFiles()),
            columns,
            chunk -> {
              for (int row = 0; row < chunk.rows().size(); row++) {
                long address = Address.of(places.get(chunk.part(row)), chunk.position(row));
                fetchedAt.put(address, fetched.size() + row);
              }
              fetched.addAll(chunk.rows(), chunk.rows().all());
            });
    index.noteFetched(fetched);
  }

  /** Adds one cell of a fetched row to a column. */
  void copy(long address, int column, Cells target) {
    if (Address.place(address) == Address.LOG) {
      target.add(logged.cells().get(column), Address.position(address));
    } else {
      target.add(fetched.cells().get(column), requireNonNull(fetchedAt.get(address)));
    }
  }
}
