package dev.tarn.ingest.destination;

import java.io.Serializable;

/** A record in the form in which {@code sys.errors} would keep it. */
public record KeptRecord(String source, String position, long line, String text)
    implements Serializable {}
