package dev.tarn.core.table;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;

/** How a table records that rows of its data files are gone. */
public enum DeleteMode {
  /** One bitmap for each data file. Needs Iceberg's format version 3. */
  VECTOR,
  /** One position delete file for each data file: a scan reads only the deletes that it needs. */
  FILE,
  /** One position delete file for each partition of a commit: few files, but shared by many. */
  PARTITION;

  /** Reads a granularity, in any letter case. */
  public static DeleteMode granularity(String setting, String value) {
    return switch (Names.fold(value)) {
      case "file" -> FILE;
      case "partition" -> PARTITION;
      default ->
          throw new TarnException(
              ErrorCode.INVALID_PROPERTY,
              "'%s' cannot be '%s': use 'file' or 'partition'",
              setting,
              value);
    };
  }

  /** The refusal of a granularity on a table that has deletion vectors. */
  public static TarnException granularityRefused(String setting) {
    return new TarnException(
        ErrorCode.INVALID_PROPERTY,
        "'%s' applies only to format version 2: a version 3 table keeps one deletion vector for"
            + " each data file. Leave it out, or create the table with 'format-version' = '2'",
        setting);
  }
}
