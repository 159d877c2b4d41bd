package dev.tarn.spark;

import dev.tarn.core.task.Cluster;
import dev.tarn.core.task.Task;
import java.util.List;
import java.util.function.Supplier;

/** Starts a new application when the last one has ended, so that a server outlives its master. */
final class Reconnecting implements Cluster {
  private final Supplier<Application> connect;
  private Application application;
  private boolean closed;

  Reconnecting(Supplier<Application> connect) {
    this.connect = connect;
    this.application = connect.get();
  }

  @Override
  public int slots() {
    return live().slots();
  }

  @Override
  public <R> List<R> run(String job, List<? extends Task<R>> tasks, Runnable check) {
    return live().run(job, tasks, check);
  }

  @Override
  public <R> Shuffle<R> shuffle(
      String job, List<? extends Task<R>> senders, int shares, Runnable check) {
    return live().shuffle(job, senders, shares, check);
  }

  @Override
  public synchronized void close() {
    closed = true;
    application.close();
  }

  private synchronized Application live() {
    if (!closed && application.hasEnded()) {
      application.close();
      application = connect.get();
    }
    return application;
  }
}
