package dev.tarn.server.api;

import dev.tarn.ingest.Summary;
import java.util.List;
import java.util.Map;

/**
 * What a post or a replay did.
 *
 * @param duplicate whether a table already had this post, and skipped it
 * @param errors how many records went to {@code sys.errors}
 * @param warnings how often each thing happened that changed or dropped a value
 */
record IngestReport(
    long changes,
    boolean duplicate,
    List<TableChanges> tables,
    long errors,
    List<RecordError> firstErrors,
    long discarded,
    Map<String, Long> warnings,
    List<String> notices) {

  record TableChanges(String name, long written, long deleted) {}

  record RecordError(long line, String code, String message) {}

  static IngestReport of(Summary summary, List<String> notices) {
    return new IngestReport(
        summary.changes(),
        summary.resumed() > 0,
        summary.tables().stream()
            .map(
                table ->
                    new TableChanges(table.table().toString(), table.written(), table.deleted()))
            .toList(),
        summary.errors(),
        summary.firstErrors().stream()
            .map(error -> new RecordError(error.line(), error.code(), error.message()))
            .toList(),
        summary.discarded(),
        summary.warnings(),
        List.copyOf(notices));
  }
}
