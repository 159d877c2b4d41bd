package dev.tarn.server.jobs;

import org.jspecify.annotations.Nullable;

/**
 * How the background refresh of one view stands. Counts are since the server started.
 *
 * @param intervalSeconds null if the server leaves the view alone
 * @param lagSeconds at most how old the oldest change is that the view lacks; null if unknown
 * @param problem why the last attempt failed, if it did
 */
public record RefreshStatus(
    String view,
    @Nullable Double intervalSeconds,
    @Nullable Double lagSeconds,
    long refreshes,
    double lastRefreshSeconds,
    long failures,
    @Nullable String problem) {}
