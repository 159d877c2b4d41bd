package dev.tarn.ingest;

import dev.tarn.core.store.ErrorLog.ErrorRecord;
import dev.tarn.ingest.destination.TableTotals;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * What a run did.
 *
 * @param errors how many records went to {@code sys.errors}
 * @param resumed how many files an earlier run had applied, wholly or in part
 * @param warnings how often each thing happened that changed or dropped a value
 */
public record Summary(
    List<TableTotals> tables,
    long errors,
    List<ErrorRecord> firstErrors,
    long discarded,
    long resumed,
    Map<String, Long> warnings,
    Duration elapsed) {

  /** How many changes were applied. */
  public long changes() {
    return tables.stream().mapToLong(TableTotals::changes).sum();
  }
}
