package dev.tarn.ingest.bulk;

import java.util.List;

/**
 * What a cluster did with a list of splits.
 *
 * @param reports one for each split, in their order
 */
public record Outcome(long written, long deleted, long truncates, List<Decoding.Report> reports) {}
