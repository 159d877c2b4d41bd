package dev.tarn.core.task;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.apache.arrow.util.AutoCloseables;

/**
 * Runs tasks in one process of a cluster. Safe for many threads.
 *
 * <p>Only the JDK's types pass in and out, so that its caller may be in another class loader.
 */
public final class TaskRunner implements AutoCloseable {
  // Another attempt, perhaps on another machine, may get past these. Other failures would repeat.
  private static final Set<ErrorCode> WORTH_RETRYING =
      Set.of(
          ErrorCode.STORAGE_FAILED,
          ErrorCode.STORE_UNAVAILABLE,
          ErrorCode.OUT_OF_MEMORY,
          ErrorCode.CANCELLED,
          ErrorCode.INTERNAL);

  private final Path scratch;
  private final int cores;
  private final Map<Object, Object> shared = new LinkedHashMap<>();

  private record Refusal(ErrorCode code, String message) {}

  public TaskRunner(Path scratch, int cores) {
    this.scratch = scratch;
    this.cores = cores;
  }

  /** Returns what {@link #results} reads, or throws if the task should be tried again. */
  public byte[] run(
      byte[] task, int index, Iterator<byte[]> received, BiConsumer<Integer, byte[]> sent) {
    Thread thread = Thread.currentThread();
    ClassLoader callers = thread.getContextClassLoader();
    // Libraries that look for classes through the thread must find Tarn's versions.
    thread.setContextClassLoader(TaskRunner.class.getClassLoader());
    try {
      return Payloads.write(
          ((Task<?>) Payloads.read(task)).run(new Context(index, received, sent)));
    } catch (TarnException e) {
      if (WORTH_RETRYING.contains(e.code())) {
        throw e;
      }
      return Payloads.write(new Refusal(e.code(), e.getMessage()));
    } finally {
      thread.setContextClassLoader(callers);
    }
  }

  /** The results of tasks, on the driver. Throws the first failure among them. */
  @SuppressWarnings("unchecked") // The caller knows which tasks it ran.
  public static <R> List<R> results(List<byte[]> outcomes) {
    List<R> results = new ArrayList<>();
    for (byte[] outcome : outcomes) {
      Object result = Payloads.read(outcome);
      if (result instanceof Refusal refusal) {
        throw new TarnException(refusal.code(), "%s", refusal.message());
      }
      results.add((R) result);
    }
    return results;
  }

  @Override
  public synchronized void close() {
    List<Object> lastFirst = new ArrayList<>(shared.values());
    Collections.reverse(lastFirst);
    shared.clear();
    try {
      AutoCloseables.close(
          lastFirst.stream()
              .filter(AutoCloseable.class::isInstance)
              .map(AutoCloseable.class::cast)
              .toList());
    } catch (Exception e) {
      throw TarnException.from(e);
    }
  }

  // Making one resource may ask for another, which computeIfAbsent does not allow.
  private synchronized Object shared(Object key, Supplier<?> create) {
    Object resource = shared.get(key);
    if (resource == null) {
      resource = create.get();
      shared.put(key, resource);
    }
    return resource;
  }

  private final class Context implements TaskContext {
    private final int index;
    private final Iterator<byte[]> received;
    private final BiConsumer<Integer, byte[]> sent;

    Context(int index, Iterator<byte[]> received, BiConsumer<Integer, byte[]> sent) {
      this.index = index;
      this.received = received;
      this.sent = sent;
    }

    @Override
    public int index() {
      return index;
    }

    @Override
    public int cores() {
      return cores;
    }

    @Override
    public Path scratch() {
      return scratch;
    }

    @Override
    public <T> T shared(Object key, Class<T> type, Supplier<T> create) {
      return type.cast(TaskRunner.this.shared(key, create));
    }

    @Override
    public void send(int share, byte[] block) {
      sent.accept(share, block);
    }

    @Override
    public Iterator<byte[]> received() {
      return received;
    }
  }
}
