package dev.tarn.ingest.bulk;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.ingest.destination.KeptRecord;
import java.io.Serializable;

/** A record that a task could not apply. */
public record Failure(KeptRecord record, ErrorCode code, String message) implements Serializable {}
