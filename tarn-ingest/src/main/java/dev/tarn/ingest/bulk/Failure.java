package dev.tarn.ingest.bulk;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.ingest.destination.KeptRecord;

/** A record that a task could not apply. */
public record Failure(KeptRecord record, ErrorCode code, String message) {}
