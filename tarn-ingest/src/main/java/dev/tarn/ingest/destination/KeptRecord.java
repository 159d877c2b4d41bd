package dev.tarn.ingest.destination;

/** A record in the form in which {@code sys.errors} would keep it. */
public record KeptRecord(String source, String position, long line, String text) {}
