package dev.tarn.ingest.destination;

import dev.tarn.core.table.TableName;

/** What a run did to one table. A row that is written twice counts twice. */
public record TableTotals(TableName table, long written, long deleted, long truncates) {}
