package dev.tarn.ingest.convert;

import dev.tarn.ingest.record.DateOrder;
import java.time.YearMonth;
import java.util.EnumSet;
import java.util.Set;

/** A date of three numbers of at most two digits, any of which could be the day. */
record ShortDate(String first, char mark, String second, String third) {
  int year(DateOrder order) {
    return Integer.parseInt(order == DateOrder.YEAR_FIRST ? first : third);
  }

  int month(DateOrder order) {
    return Integer.parseInt(order == DateOrder.MONTH_FIRST ? first : second);
  }

  int day(DateOrder order) {
    return Integer.parseInt(
        switch (order) {
          case DAY_FIRST -> first;
          case MONTH_FIRST -> second;
          case YEAR_FIRST -> third;
        });
  }

  /** The orders in which it is a date. With points, the day comes first wherever they are used. */
  Set<DateOrder> orders() {
    Set<DateOrder> orders = EnumSet.noneOf(DateOrder.class);
    for (DateOrder order : DateOrder.values()) {
      if (fits(order) && (mark != '.' || order == DateOrder.DAY_FIRST)) {
        orders.add(order);
      }
    }
    return orders;
  }

  boolean fits(DateOrder order) {
    return (order == DateOrder.YEAR_FIRST ? first : third).length() == 2
        && month(order) >= 1
        && month(order) <= 12
        && YearMonth.of(2000 + year(order), month(order)).isValidDay(day(order));
  }
}
