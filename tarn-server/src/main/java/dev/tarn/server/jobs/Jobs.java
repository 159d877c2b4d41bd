package dev.tarn.server.jobs;

import java.time.Duration;

/** All of a server's background work. A job that fails is tried again, and stops no other. */
public record Jobs(Pipelines pipelines, ViewRefresher refresher, TableUpkeep upkeep) {

  /** How many jobs failed at their last attempt. */
  public long failingCount() {
    return pipelines.statuses().stream().filter(status -> status.problem() != null).count()
        + refresher.failingCount()
        + upkeep.failingCount();
  }

  public void stop(Duration patience) {
    pipelines.stop(patience);
    refresher.stop(patience);
    upkeep.stop(patience);
  }
}
