package dev.tarn.core.store;

/** The counts of one size-bounded cache. */
public record CacheStatistics(
    String name, long hits, long misses, long entries, long sizeBytes, long maxBytes) {}
