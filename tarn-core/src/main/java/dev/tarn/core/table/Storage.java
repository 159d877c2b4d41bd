package dev.tarn.core.table;

/** The store that a table's DDL names. */
public enum Storage {
  ICEBERG,
  KUDU
}
