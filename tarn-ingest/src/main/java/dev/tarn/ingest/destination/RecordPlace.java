package dev.tarn.ingest.destination;

/** A change that failed: where its record lies, and the record's text. */
record RecordPlace(Origin origin, long offset, long line, int part, String text) {}
