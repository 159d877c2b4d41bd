package dev.tarn.ingest.destination;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.ingest.changelog.Change;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.record.Notices;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Turns one table's changes into batches, and remembers the record behind each row. */
final class BatchSource implements AutoCloseable {
  /**
   * Several batches wait for the writer, each with its records' text. This is a little under a
   * power of two, so that the last record does not double the room for that.
   */
  private static final int MAX_BATCH_BYTES = (8 << 20) - (64 << 10);

  private final int maxRows;
  private final BatchBuilder batch;
  private final RowAssembler rows;
  private final Queue<RowPlaces> sparePlaces = new ConcurrentLinkedQueue<>();
  private RowPlaces places = new RowPlaces();

  /** Rows that are ready to be written. Any thread may close them. */
  record Filled(ChangeBatch changes, RowPlaces places, Queue<RowPlaces> spares)
      implements AutoCloseable {
    @Override
    public void close() {
      changes.close();
      places.clear();
      spares.add(places);
    }
  }

  BatchSource(
      TableName table,
      TableDefinition definition,
      IngestOptions options,
      Notices notices,
      RowAssembler.StoredRows stored) {
    this.maxRows = options.batchRows(definition.storage());
    this.batch = new BatchBuilder(table, definition, options, notices);
    this.rows = new RowAssembler(table, definition.schema(), batch, options, notices, stored);
  }

  boolean isEmpty() {
    return batch.rowCount() == 0;
  }

  /** Whether the batch must be taken before this change. A key change stays in one batch. */
  boolean isFullFor(Change change) {
    return (batch.rowCount() >= maxRows || places.textBytes() >= MAX_BATCH_BYTES)
        && !change.followsItsDelete();
  }

  void add(Change change, Pass pass) {
    int added = rows.add(change, pass.origin());
    places.keepFirst(batch.rowCount() - added);
    for (; added > 0; added--) {
      places.add(pass);
    }
  }

  Filled take() {
    places.keepFirst(batch.rowCount());
    Filled filled = new Filled(batch.take(), places, sparePlaces);
    places = Objects.requireNonNullElseGet(sparePlaces.poll(), RowPlaces::new);
    return filled;
  }

  /** Drops the rows so far, and frees the room that large batches have taken. */
  void reset() {
    if (!isEmpty()) {
      take().close();
    }
    sparePlaces.clear();
    places = new RowPlaces();
  }

  @Override
  public void close() {
    batch.close();
  }
}
