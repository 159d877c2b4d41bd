package dev.tarn.core.task;

import java.util.Map;
import java.util.function.Consumer;

/** The service of the optional module that runs tasks on Spark. */
public interface ClusterProvider {
  /**
   * Fails if the master cannot be reached.
   *
   * @param settings Spark's properties, without {@code spark.} before their names
   */
  Cluster connect(String master, Map<String, String> settings, Consumer<String> notices);
}
