package dev.tarn.lake.definition;

import java.util.List;

/**
 * A level of a layout for which Iceberg has no transform. It is an identity partition on a column
 * that users never see, and whose value stands only in the manifests.
 *
 * @param columns the ids of the columns that decide the value
 */
public record HiddenLevel(Kind kind, List<Integer> columns, int buckets) {
  /** How the value follows from the columns. */
  public enum Kind {
    /** A hash of several columns, or of one that Iceberg cannot hash. */
    HASH,
    /** The bucket that a row without a key was given, folded into today's number of buckets. */
    ASSIGNED,
    /** The id of a range partition. */
    RANGE
  }
}
