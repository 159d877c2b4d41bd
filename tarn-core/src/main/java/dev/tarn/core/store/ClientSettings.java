package dev.tarn.core.store;

import java.time.Duration;
import java.util.List;

/**
 * How to talk to a store that is a cluster of its own.
 *
 * @param masters empty for those that the table or the warehouse names
 * @param bufferRows how many rows one request to the cluster may hold
 * @param workerThreads 0 for twice the cores
 */
public record ClientSettings(
    List<String> masters,
    boolean commitWait,
    int bufferRows,
    int workerThreads,
    Duration operationTimeout,
    Duration adminTimeout) {

  public static final ClientSettings DEFAULT =
      new ClientSettings(List.of(), false, 1000, 0, Duration.ofSeconds(10), Duration.ofSeconds(30));

  /** A {@link Table} whose writers these settings tune. */
  public interface Tunable {
    TableWriter writer(ClientSettings settings);
  }

  /** Becomes a table's writer, with these settings if they mean anything to its store. */
  public TableWriter writerOf(Table table) {
    return table instanceof Tunable tunable ? tunable.writer(this) : table.writer();
  }
}
