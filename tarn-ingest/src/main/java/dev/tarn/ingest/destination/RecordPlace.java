package dev.tarn.ingest.destination;

import dev.tarn.ingest.source.ErrorPosition;

/** A change that failed: where its record lies, and the record's text. */
record RecordPlace(Origin origin, long offset, long line, int part, String text) {
  /** The text's hash keeps apart the errors of a file and of one that later took its name. */
  String identity() {
    return origin.segment().place(offset) + "-" + Integer.toHexString(text.hashCode());
  }

  KeptRecord kept() {
    return new KeptRecord(
        origin.segment().name(),
        new ErrorPosition(origin.format(), origin.changeLog(), part, identity()).toString(),
        line,
        origin.header() + text);
  }
}
