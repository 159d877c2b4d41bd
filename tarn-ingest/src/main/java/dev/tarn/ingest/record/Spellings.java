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
  Optional<DateOrder> givenDateOrder();

  /** The order of a date like 03/04/26. Ends the run if the rest of its column does not tell. */
  DateOrder shortDateOrder(InputRecord record, int node);

  /** The year that two digits stand for. Ends the run if that is in doubt. */
  int year(InputRecord record, int node, int twoDigits);
}
