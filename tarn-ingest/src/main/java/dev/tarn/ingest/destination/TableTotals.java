package dev.tarn.ingest.destination;

import dev.tarn.core.table.TableName;

/** What a run did to one table. A row that is written twice counts twice. */
public record TableTotals(TableName table, long written, long deleted, long truncates) {
  static TableTotals none(TableName table) {
    return new TableTotals(table, 0, 0, 0);
  }

  public long changes() {
    return written + deleted + truncates;
  }

  TableTotals plus(long moreWritten, long moreDeleted, long moreTruncates) {
    return new TableTotals(
        table, written + moreWritten, deleted + moreDeleted, truncates + moreTruncates);
  }
}
