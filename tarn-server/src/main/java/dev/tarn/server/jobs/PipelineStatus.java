package dev.tarn.server.jobs;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a pipeline stands. Counts are since the server started.
 *
 * @param problem why it is not running, if it is not
 * @param lagSeconds null while that is not known
 * @param samples one a second for the last minutes, oldest first
 */
public record PipelineStatus(
    String name,
    List<String> sources,
    @Nullable String table,
    @Nullable String problem,
    long changes,
    long errorRecords,
    long failures,
    @Nullable Double lagSeconds,
    List<Sample> samples) {

  /**
   * One second of a pipeline.
   *
   * @param at in milliseconds since 1970
   * @param rate changes committed per second
   */
  public record Sample(long at, double rate, @Nullable Double lagSeconds) {}
}
