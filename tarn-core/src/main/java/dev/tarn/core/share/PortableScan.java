package dev.tarn.core.share;

import dev.tarn.core.scan.Scan;
import dev.tarn.core.task.TaskContext;
import java.util.List;

/** A {@link Scan} as a plain value, which tasks carry. The driver keeps its version open. */
public interface PortableScan {
  long rowCount();

  /** At least one and at most {@code count} scans of like size, which have these rows together. */
  List<PortableScan> split(int count);

  Scan open(TaskContext context);
}
