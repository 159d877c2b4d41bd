package dev.tarn.ingest.record;

/** How a date that is all digits is laid out. */
public enum DateOrder {
  DAY_FIRST,
  MONTH_FIRST,
  YEAR_FIRST
}
