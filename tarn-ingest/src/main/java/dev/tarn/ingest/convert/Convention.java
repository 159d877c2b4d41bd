package dev.tarn.ingest.convert;

/** How a source spells the values that JSON has no form for. */
public enum Convention {
  /** A whole number for a date or time is milliseconds. */
  PLAIN,
  /** Decimals are base64, dates are days, and the column's precision tells a time's unit. */
  DEBEZIUM,
  /** As {@link #DEBEZIUM}; also, BIGINT UNSIGNED wraps around, and times are microseconds. */
  DEBEZIUM_MYSQL,
  /** As {@link #PLAIN}, but a string is only ever a string, whatever it spells. */
  DOCUMENT;

  public boolean isDebezium() {
    return this == DEBEZIUM || this == DEBEZIUM_MYSQL;
  }
}
