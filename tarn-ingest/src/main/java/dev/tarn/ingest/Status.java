package dev.tarn.ingest;

import java.time.Duration;
import java.util.Optional;

/**
 * A moment of a run, for a monitor.
 *
 * @param changes how many are committed
 * @param changesPerSecond over the last ten seconds
 * @param lag the age of the oldest change in the latest commit or the coming one: zero when the
 *     source has nothing new, and empty while it cannot be reached
 */
public record Status(long changes, long errors, double changesPerSecond, Optional<Duration> lag) {}
