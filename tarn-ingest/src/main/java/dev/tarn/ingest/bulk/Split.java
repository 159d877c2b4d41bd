package dev.tarn.ingest.bulk;

import dev.tarn.ingest.source.FilePart;

/**
 * The share of the input that one task decodes. Splits are listed in the order of their changes.
 */
public record Split(FilePart part) {}
