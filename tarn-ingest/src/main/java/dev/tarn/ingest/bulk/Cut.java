package dev.tarn.ingest.bulk;

import dev.tarn.core.task.Task;
import dev.tarn.core.task.TaskContext;
import dev.tarn.ingest.record.Notices;
import dev.tarn.ingest.source.FilePart;
import dev.tarn.ingest.source.ReadContext;
import dev.tarn.ingest.source.ReadFailures;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds where a file's splits start. It reads the file through, so the driver leaves it to a task.
 */
record Cut(FilePart whole, long bytes, List<String> columns, Decoding decoding)
    implements Task<Cut.Parts> {

  /** The parts in order, or null if only the driver can go on from where the table stands. */
  record Parts(@Nullable List<FilePart> parts) {}

  boolean readsTheFile() {
    return whole.size() > bytes || whole.start() != null;
  }

  @Override
  public Parts run(TaskContext task) {
    ReadContext context = new ReadContext(columns, Notices.silent(), () -> {});
    try {
      return new Parts(whole.cut(bytes, decoding.options(), context).orElse(null));
    } catch (IOException e) {
      throw ReadFailures.of(whole.name(), e);
    }
  }
}
