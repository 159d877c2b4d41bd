package dev.tarn.ingest.source;

import dev.tarn.ingest.record.Notices;
import java.util.List;

/**
 * What a pass over a segment is given.
 *
 * @param columns the target's columns, if there is one target and it exists
 * @param onIdle is run between two records when the source keeps the reader waiting
 */
public record ReadContext(List<String> columns, Notices notices, Runnable onIdle) {
  /** For a pass that changes nothing. */
  public ReadContext quiet() {
    return new ReadContext(columns, Notices.silent(), () -> {});
  }
}
