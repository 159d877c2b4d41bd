package dev.tarn.engine.relation;

import dev.tarn.core.scan.Changes;
import dev.tarn.core.store.Table;
import dev.tarn.duckdb.ResultColumn;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** A table or an analytical view as a snapshot sees it. Rows are given as SQL. */
public interface Relation {
  Table table();

  long version();

  /** See {@link dev.tarn.core.store.TableVersion#mark}. */
  String mark(long version);

  List<ResultColumn> columns();

  /** Columns that identify a row, or none. */
  List<String> key();

  /** About how many rows are stored. For a view it is exact. */
  long rowCount();

  String rows();

  /** The same relation for a reader of just these columns. The others may read as NULL. */
  default Relation narrowedTo(Predicate<String> needed) {
    return this;
  }

  /** The rows of an earlier version, with today's columns. Empty if it is no longer kept. */
  Optional<String> rowsAt(long version);

  /** Empty if the history since that version is gone. */
  Optional<Delta> changesSince(long version);

  /** Rows added and removed, with the meaning that {@link Changes} gives them. */
  record Delta(long added, long removed, Supplier<String> addedRows, Supplier<String> removedRows) {
    /** An update is one change, though it removes a row and adds one. */
    public long changeCount() {
      return Math.max(added, removed);
    }
  }
}
