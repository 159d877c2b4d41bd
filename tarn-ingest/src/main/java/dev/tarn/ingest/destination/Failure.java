package dev.tarn.ingest.destination;

import dev.tarn.core.error.ErrorCode;

/** A record that could not be applied, and why. */
public record Failure(KeptRecord record, ErrorCode code, String message) {}
