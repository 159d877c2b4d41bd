package dev.tarn.lake.index;

import com.sun.management.OperatingSystemMXBean;
import dev.tarn.core.type.Vectors;
import dev.tarn.duckdb.DuckDb;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Where a warehouse's key indexes may lie, in the order in which they try.
 *
 * @param heapLeft the bytes of heap that all of them together may still take
 * @param offHeap gives memory up to a limit of its own
 * @param spillFolder takes files for the rest
 */
public record IndexBudget(
    AtomicLong heapLeft, Supplier<BufferAllocator> offHeap, Path spillFolder) {

  /** For a process that has the machine's memory to draw on. */
  public static IndexBudget ofMachine(long heapBytes, Path spillFolder) {
    return new IndexBudget(new AtomicLong(heapBytes), () -> OffHeap.SPARE, spillFolder);
  }

  /** For a cluster's process, which is killed if it takes much memory beside its heap. */
  public static IndexBudget ofExecutor(long heapBytes, Path spillFolder) {
    return new IndexBudget(new AtomicLong(heapBytes), () -> OffHeap.NONE, spillFolder);
  }

  // Loaded on first use, since asking for the machine's memory would slow every start.
  private static final class OffHeap {
    static final BufferAllocator SPARE = limitedTo(spareBytes() / 2);
    static final BufferAllocator NONE = limitedTo(0);

    private static long spareBytes() {
      long machine =
          ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
      return machine / 100 * (100 - DuckDb.MEMORY_PERCENT) - Runtime.getRuntime().maxMemory();
    }

    private static BufferAllocator limitedTo(long bytes) {
      return Vectors.allocator().newChildAllocator("key indexes", 0, Math.max(0, bytes));
    }
  }
}
