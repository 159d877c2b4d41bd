package dev.tarn.ingest.convert;

import dev.tarn.ingest.record.DateOrder;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.Spellings;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Month;
import java.time.MonthDay;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Dates and times as machines and people write them. One instance reads one value at a time. */
public final class TimeText {
  public static final long MICROS_PER_DAY = 86_400_000_000L;

  private static final int MAX_LENGTH = 80;
  private static final String CLOCK =
      "(?<hour>\\d{1,2})_(?<minute>\\d\\d)(?:_(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?"
          + "\\h?(?<half>[AP]M)?\\h?(?<zone>Z|UTC|GMT|(?:UTC|GMT)?[-+]\\d\\d(?::?\\d\\d){0,2})?"
          + "(?:\\[[\\w/+-]+\\])?";
  private static final Pattern TIME =
      Pattern.compile(CLOCK.replace("_", ":"), Pattern.CASE_INSENSITIVE);
  private static final List<Pattern> DATES =
      Stream.of(
              "(?<year>\\d{4})(?<mark>[-/.])(?<month>\\d\\d?)\\k<mark>(?<day>\\d\\d?)",
              "(?<day>\\d\\d?)(?<mark>[-/.])(?<month>\\d\\d?)\\k<mark>(?<year>\\d{4})",
              "(?<day>\\d\\d?)(?<mark>[-/.])(?<month>\\d\\d?)\\k<mark>(?<year>\\d\\d?)",
              "(?:[a-z]{3,9},? )?(?<day>\\d\\d?)(?:st|nd|rd|th|\\.)?(?<mark>[- /])"
                  + "(?<month>[a-z]{3,9})\\.?,?[- /](?<year>\\d{4}|\\d\\d)",
              "(?:[a-z]{3,9},? )?(?<month>[a-z]{3,9})\\.?(?<mark> )(?<day>\\d\\d?)"
                  + "(?:st|nd|rd|th)?,? (?<year>\\d{4}|\\d\\d)",
              "(?<day>\\d\\d)(?<month>[a-z]{3})(?<year>\\d{4})",
              "(?<year>\\d{4})[年년] ?(?<month>\\d\\d?)[月월] ?(?<day>\\d\\d?)[日일]",
              "(?<year>\\d{4})(?<month>\\d\\d)(?<day>\\d\\d)(?=T\\d{6})")
          // Oracle writes points in a time, and ISO's basic form nothing.
          .map(
              date ->
                  date
                      + "(?:(?:[T:]|,? +)"
                      + CLOCK.replace("_", date.endsWith("{6})") ? "" : "[:.]")
                      + ")?")
          .map(pattern -> Pattern.compile(pattern, Pattern.CASE_INSENSITIVE))
          .toList();
  private static final Pattern YEAR_LAST = DATES.get(1);

  private static final Pattern SHORT = DATES.get(2);

  private long micros;
  private boolean shortYear;
  private boolean cut;

  /** Whether a date such as 13/04/2026 can only have its day first, or only its month. */
  public static Optional<Boolean> dayFirstShownBy(String text) {
    Matcher date = YEAR_LAST.matcher(text.strip());
    return date.matches() && (number(date, "day") > 12) != (number(date, "month") > 12)
        ? Optional.of(number(date, "day") > 12)
        : Optional.empty();
  }

  /** The orders in which text like 03/04/26 is a date. Empty for any other text. */
  public static Set<DateOrder> ordersOfShortDate(String text) {
    Matcher date = SHORT.matcher(text.strip());
    return date.matches() ? shortDate(date).orders() : Set.of();
  }

  /** Whether the text has the shape of a date, whichever date that is. */
  public static boolean looksLikeDate(String text) {
    return DATES.stream().anyMatch(date -> date.matcher(text.strip()).matches());
  }

  /** Microseconds since 1970, or for a time since midnight. In UTC if the text had a zone. */
  public long micros() {
    return micros;
  }

  /** Whether the value's year had only two digits. */
  boolean hadShortYear() {
    return shortYear;
  }

  /** Whether the value had digits beyond microseconds. */
  boolean wasCut() {
    return cut;
  }

  /** Reads a text node, and returns which of the four kinds of time it holds, if any. */
  public @Nullable NodeKind read(InputRecord record, int node, @Nullable Spellings spellings) {
    cut = false;
    shortYear = false;
    if (record.end(node) - record.start(node) > MAX_LENGTH) {
      return null;
    }
    try {
      NodeKind iso = readIso(record.bytes(), record.start(node), record.end(node));
      return iso != null ? iso : readSpelled(record, node, spellings);
    } catch (DateTimeException noSuchDay) {
      return null;
    }
  }

  /**
   * Reads {@code 2026-03-04}, with {@code 05:06:07}, up to six more digits and Z as it has them.
   */
  private @Nullable NodeKind readIso(byte[] text, int start, int end) {
    if (end - start < 10 || text[start + 4] != '-' || text[start + 7] != '-') {
      return null;
    }
    int year = digits(text, start, 4);
    if (year < 0) {
      return null;
    }
    LocalDate date = LocalDate.of(year, digits(text, start + 5, 2), digits(text, start + 8, 2));
    micros = date.toEpochDay() * MICROS_PER_DAY;
    if (end - start == 10) {
      return NodeKind.DATE;
    }
    boolean utc = text[end - 1] == 'Z';
    int fractionDigits = (utc ? end - 1 : end) - (start + 20);
    if (fractionDigits < -1
        || fractionDigits > 6
        || (text[start + 10] != ' ' && text[start + 10] != 'T')
        || text[start + 13] != ':'
        || text[start + 16] != ':'
        || (fractionDigits >= 0 && text[start + 19] != '.')) {
      return null;
    }
    int hour = digits(text, start + 11, 2);
    int minute = digits(text, start + 14, 2);
    int second = digits(text, start + 17, 2);
    int fraction = digits(text, start + 20, fractionDigits);
    if ((hour | minute | second | fraction) < 0 || hour > 23 || minute > 59 || second > 59) {
      return null;
    }
    micros += ((hour * 60L + minute) * 60 + second) * 1_000_000;
    micros += fraction * PlainNumber.powerOfTen(6 - fractionDigits);
    return utc ? NodeKind.INSTANT : NodeKind.TIMESTAMP;
  }

  private @Nullable NodeKind readSpelled(
      InputRecord record, int node, @Nullable Spellings spellings) {
    String text = record.text(node).strip();
    for (Pattern pattern : DATES) {
      Matcher date = pattern.matcher(text);
      if (date.matches()) {
        micros = date(pattern, date, record, node, spellings).toEpochDay() * MICROS_PER_DAY;
        if (date.group("hour") == null) {
          return NodeKind.DATE;
        }
        micros += clock(date);
        return date.group("zone") == null ? NodeKind.TIMESTAMP : NodeKind.INSTANT;
      }
    }
    Matcher time = TIME.matcher(text);
    if (!time.matches()) {
      return null;
    }
    micros = Math.floorMod(clock(time), MICROS_PER_DAY);
    return NodeKind.TIME;
  }

  private LocalDate date(
      Pattern pattern, Matcher date, InputRecord record, int node, @Nullable Spellings spellings) {
    int year = number(date, "year");
    int month = month(date.group("month"));
    int day = number(date, "day");
    shortYear = date.group("year").length() <= 2;
    if (!shortYear && !pattern.equals(YEAR_LAST)) {
      return LocalDate.of(year, month, day);
    }
    if (spellings == null) {
      throw new DateTimeException("A machine's dates start with the whole year");
    }
    if (pattern.equals(SHORT)) {
      ShortDate parts = shortDate(date);
      DateOrder order = order(parts, record, node, spellings);
      return LocalDate.of(
          spellings.year(record, node, parts.year(order)), parts.month(order), parts.day(order));
    }
    if (shortYear) {
      MonthDay monthDay = MonthDay.of(month, day);
      return LocalDate.of(spellings.year(record, node, year), monthDay.getMonth(), day);
    }
    return dayFirst(date, record, node, spellings)
        ? LocalDate.of(year, month, day)
        : LocalDate.of(year, day, month);
  }

  private static ShortDate shortDate(Matcher date) {
    return new ShortDate(
        date.group("day"), date.group("mark").charAt(0), date.group("month"), date.group("year"));
  }

  private static DateOrder order(
      ShortDate date, InputRecord record, int node, Spellings spellings) {
    Set<DateOrder> orders =
        spellings
            .givenDateOrder()
            .map(given -> date.fits(given) ? Set.of(given) : Set.<DateOrder>of())
            .orElseGet(date::orders);
    if (orders.isEmpty()) {
      throw new DateTimeException("There is no such day");
    }
    boolean alike =
        orders.stream()
                .map(order -> List.of(date.year(order), date.month(order), date.day(order)))
                .distinct()
                .count()
            == 1;
    return alike ? orders.iterator().next() : spellings.shortDateOrder(record, node);
  }

  private static boolean dayFirst(Matcher date, InputRecord record, int node, Spellings spellings) {
    // No country writes the month first with points.
    boolean plain =
        date.group("mark").equals(".")
            || number(date, "day") == number(date, "month")
            || Math.min(number(date, "day"), number(date, "month")) > 12;
    return spellings
        .givenDateOrder()
        .filter(order -> order != DateOrder.YEAR_FIRST)
        .map(DateOrder.DAY_FIRST::equals)
        .or(() -> dayFirstShownBy(date.group()))
        .orElseGet(() -> plain || spellings.dayFirst(record, node));
  }

  private long clock(Matcher time) {
    int hour = number(time, "hour");
    String half = time.group("half");
    if (half != null && hour <= 12) {
      hour = hour % 12 + (half.equalsIgnoreCase("PM") ? 12 : 0);
    }
    String fraction = Objects.toString(time.group("fraction"), "") + "000000000";
    int nanos = Integer.parseInt(fraction.substring(0, 9));
    cut = nanos % 1000 != 0;
    long local =
        LocalTime.of(hour, number(time, "minute"), number(time, "second"), nanos).toNanoOfDay();
    String offset = Objects.toString(time.group("zone"), "").replaceAll("[A-Za-z]", "");
    return local / 1000
        - (offset.isEmpty() ? 0 : ZoneOffset.of(offset).getTotalSeconds() * 1_000_000L);
  }

  private static int month(String text) {
    if (Character.isDigit(text.charAt(0))) {
      return Integer.parseInt(text);
    }
    return Stream.of(Month.values())
        .filter(month -> month.name().startsWith(text.toUpperCase(Locale.ROOT)))
        .mapToInt(Month::getValue)
        .findFirst()
        .orElse(0);
  }

  private static int number(Matcher matcher, String group) {
    return matcher.group(group) == null ? 0 : Integer.parseInt(matcher.group(group));
  }

  private static int digits(byte[] text, int start, int count) {
    int value = 0;
    for (int at = start; at < start + count; at++) {
      if (text[at] < '0' || text[at] > '9') {
        return -1;
      }
      value = value * 10 + text[at] - '0';
    }
    return value;
  }
}
