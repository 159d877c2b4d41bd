package dev.tarn.engine;

import dev.tarn.core.settings.Settings;
import java.time.Duration;

/**
 * What the server's queries may use.
 *
 * @param timeout the longest that a client's statement runs; zero for no limit
 * @param memoryBytes for all running queries together; zero keeps DuckDB's share of the machine
 * @param spillBytes the disk that they may fill beyond that memory; zero for all that is free
 */
public record QueryLimits(Duration timeout, long memoryBytes, long spillBytes) {
  public static final QueryLimits DEFAULT = new QueryLimits(Duration.ofMinutes(10), 0, 32L << 30);

  public static QueryLimits from(Settings settings) {
    return new QueryLimits(
        settings.duration("server.query-timeout", DEFAULT.timeout),
        settings.bytes("server.query-memory", DEFAULT.memoryBytes),
        settings.bytes("server.query-spill", DEFAULT.spillBytes));
  }
}
