package dev.tarn.core.scan;

import java.util.List;

/**
 * A set of rows. It stays readable while the table version that gave it is open.
 *
 * @param totalFiles how many data files, or tablets, the table had before any was pruned
 */
public record Scan(List<ScanPart> parts, int totalFiles) {
  public static final Scan EMPTY = new Scan(List.of(), 0);

  public Scan {
    parts = List.copyOf(parts);
  }

  public long rowCount() {
    return parts.stream().mapToLong(ScanPart::rowCount).sum();
  }

  /** The rows that are in a table's log, and so in no file yet. */
  public long loggedRows() {
    return parts.stream()
        .filter(ScanPart.Batches.class::isInstance)
        .mapToLong(ScanPart::rowCount)
        .sum();
  }

  public boolean isRemote() {
    return parts.stream().anyMatch(ScanPart.Remote.class::isInstance);
  }

  public boolean hasFetchedParts() {
    return parts.stream().anyMatch(ScanPart.Fetched.class::isInstance);
  }

  public long fileCount() {
    return parts.stream().filter(ScanPart.ParquetFile.class::isInstance).count();
  }
}
