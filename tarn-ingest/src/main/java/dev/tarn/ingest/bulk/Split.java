package dev.tarn.ingest.bulk;

import dev.tarn.ingest.source.FilePart;
import java.io.Serializable;

/**
 * The share of the input that one task decodes. Splits are listed in the order of their changes.
 */
public record Split(FilePart part) implements Serializable {}
