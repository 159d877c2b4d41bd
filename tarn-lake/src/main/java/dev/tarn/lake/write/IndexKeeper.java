package dev.tarn.lake.write;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.lake.index.Address;
import dev.tarn.lake.state.TableState;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a table's index from one writer to the next, and knows which state it reflects. When the
 * table has moved on without it, as after another process's commit, it is built again from the
 * files.
 */
final class IndexKeeper {
  private final KeyOwner owner;
  private @Nullable RowIndex index;
  private @Nullable TableState reflected;

  IndexKeeper(KeyOwner owner) {
    this.owner = owner;
  }

  @Nullable RowIndex ifBuiltFor(TableState state) {
    return reflected != null && reflected.hasSameRows(state) ? index : null;
  }

  RowIndex require(TableState state) {
    RowIndex known = ifBuiltFor(state);
    if (known != null) {
      return known;
    }
    RowIndex built = replace(state, owner.expectedKeys(state));
    built.load(
        state.dataFiles().stream().filter(owner::mayHold).toList(),
        state::deleted,
        owner,
        duplicate -> {
          throw new TarnException(
              ErrorCode.STORAGE_FAILED,
              "Table %s holds the key of row %d of %s twice: restore the table from a backup",
              state.head().name(),
              Address.position(duplicate),
              built.file(Address.place(duplicate)).path());
        });
    built.load(state.log());
    reflected = state;
    return built;
  }

  /** Starts an empty index, for a transaction that has truncated the table. */
  RowIndex clear(TableState state) {
    RowIndex empty = replace(state, 0);
    reflected = state;
    return empty;
  }

  /** Notes that the index, if it reflected one state, has been brought up to the next. */
  void advance(TableState from, TableState to) {
    if (ifBuiltFor(from) == null) {
      discard();
    } else {
      reflected = to;
    }
  }

  void discard() {
    RowIndex old = index;
    index = null;
    reflected = null;
    if (old != null) {
      old.close();
    }
  }

  private RowIndex replace(TableState state, long expectedRows) {
    discard();
    index = new RowIndex(state.head().warehouse(), state.shape(), expectedRows);
    return index;
  }
}
