package dev.tarn.ingest.option;

/** How records are laid out in a file. */
public enum FileFormat {
  CSV,
  JSON,
  SDC_JSON,
  PARQUET,
  AVRO
}
