package dev.tarn.lake.log;

import dev.tarn.core.store.Table.VersionInfo;
import dev.tarn.lake.rows.Rows;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/**
 * One commit, resolved: whole rows, and the positions of the rows that they remove. A reader needs
 * no key index to apply it.
 *
 * @param removedFromFiles positions, by the location of their data file
 * @param removedFromLog positions among all the rows that the segment's earlier records added
 * @param deletedKeys the keys that the commit deleted, for the case that another engine moves the
 *     rows before the record reaches Iceberg
 */
public record LogRecord(
    VersionInfo info,
    Map<String, String> state,
    Map<String, RoaringBitmap> removedFromFiles,
    RoaringBitmap removedFromLog,
    Rows added,
    Rows deletedKeys) {}
