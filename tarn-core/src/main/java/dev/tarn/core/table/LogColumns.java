package dev.tarn.core.table;

import java.util.List;

/** The system columns that every row of a log table has. */
public final class LogColumns {
  /** The bucket that the row was appended to. */
  public static final String BUCKET = "_bucket";

  /** The row's place in that bucket, from 0. It is never reused. */
  public static final String OFFSET = "_offset";

  /** When the row was appended. */
  public static final String APPENDED_AT = "_appended_at";

  public static final List<String> NAMES = List.of(BUCKET, OFFSET, APPENDED_AT);

  private LogColumns() {}
}
