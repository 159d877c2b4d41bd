package dev.tarn.ingest.option;

/** What a MySQL BIGINT column is at its source. */
public enum Sign {
  SIGNED,
  UNSIGNED
}
