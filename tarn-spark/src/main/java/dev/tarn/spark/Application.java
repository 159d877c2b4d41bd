package dev.tarn.spark;

import dev.tarn.core.task.Cluster;

/** A cluster that is one Spark application. */
public interface Application extends Cluster {
  /** Whether it can run no more jobs, as after its master has dropped it. */
  boolean hasEnded();
}
