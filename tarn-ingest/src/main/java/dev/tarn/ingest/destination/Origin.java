package dev.tarn.ingest.destination;

import dev.tarn.ingest.option.ChangeLogFormat;
import dev.tarn.ingest.option.FileFormat;
import dev.tarn.ingest.record.Spellings;
import dev.tarn.ingest.source.Segment;

/** What the records of one pass share: where they come from, and how they were read. */
record Origin(
    Segment segment,
    FileFormat format,
    String header,
    ChangeLogFormat changeLog,
    Spellings spellings) {}
