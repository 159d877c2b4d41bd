package dev.tarn.ingest.destination;

import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.record.Notices;

/** What all parts of a destination share. */
record Run(
    IngestOptions options, Notices notices, Meter meter, Targets targets, RecordErrors errors) {
  boolean stopsAtErrors() {
    return options.onRecordError() == IngestOptions.OnRecordError.STOP;
  }
}
