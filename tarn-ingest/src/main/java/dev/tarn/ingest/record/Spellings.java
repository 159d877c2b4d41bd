package dev.tarn.ingest.record;

import java.util.Optional;

/** Settles what a value alone leaves open: 03/04/2026, or 1,234. */
public interface Spellings {
  /** Whether 1.234 could mean a thousand and more, so that {@link #decimalMark} must be asked. */
  boolean pointMayGroup();

  /** The mark that an option fixed, or 0. */
  char givenDecimalMark();

  /** A point or a comma. Ends the run if neither an option nor the file tells. */
  char decimalMark(InputRecord record, int node);

  /** Whether the day precedes the month. Ends the run if neither an option nor the file tells. */
  boolean dayFirst(InputRecord record, int node);

  /** The order that an option fixed, if any. */
  Optional<Boolean> givenDayFirst();
}
