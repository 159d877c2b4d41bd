package dev.tarn.core.task;

/**
 * A piece of heavy work that may run in another process, and more than once.
 *
 * <p>A task and its result are records of plain values, as {@link Payloads} describes. Every
 * attempt must send the same rows to the same shares, and may leave behind only files that nothing
 * refers to: the work counts once the driver commits the result of one attempt.
 */
public interface Task<R> {
  R run(TaskContext context);
}
