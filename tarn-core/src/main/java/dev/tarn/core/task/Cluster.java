package dev.tarn.core.task;

import java.util.List;

/**
 * Processes that run tasks. Safe for many threads.
 *
 * <p>Each method returns one result for each task, in order, or throws what a task threw. {@code
 * job} says what the work is, to those who watch the cluster. {@code check} is run on the caller's
 * thread now and then while it waits, and gives the job up by throwing.
 */
public interface Cluster extends AutoCloseable {
  /** How many tasks run at once. */
  int slots();

  <R> List<R> run(String job, List<? extends Task<R>> tasks, Runnable check);

  default <R> List<R> run(String job, List<? extends Task<R>> tasks) {
    return run(job, tasks, () -> {});
  }

  /** Runs tasks that send blocks to shares, and keeps the blocks until the result is closed. */
  <R> Shuffle<R> shuffle(String job, List<? extends Task<R>> senders, int shares, Runnable check);

  default <R> Shuffle<R> shuffle(String job, List<? extends Task<R>> senders, int shares) {
    return shuffle(job, senders, shares, () -> {});
  }

  @Override
  void close();

  /** Blocks that wait for their receivers. */
  interface Shuffle<R> extends AutoCloseable {
    /** What the senders returned. */
    List<R> results();

    /** Runs a task once for each share, also for those that were sent nothing. */
    <T> List<T> receive(String job, Task<T> receiver);

    @Override
    void close();
  }
}
