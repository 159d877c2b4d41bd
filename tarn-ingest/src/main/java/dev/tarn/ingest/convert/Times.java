package dev.tarn.ingest.convert;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.DataType.Kind;
import dev.tarn.ingest.option.EpochUnit;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonText;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.Notices;
import dev.tarn.ingest.record.RecordException;
import dev.tarn.ingest.record.Spellings;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Converts nodes to the values of one date, time or timestamp column. */
final class Times {
  private static final long DAY = TimeText.MICROS_PER_DAY;
  private static final long FIRST = LocalDate.of(-4713, 1, 1).toEpochDay() * DAY;
  private static final long LAST = LocalDate.of(10_000, 1, 2).toEpochDay() * DAY;

  private final String column;
  private final DataType type;
  private final @Nullable EpochUnit givenUnit;
  private final boolean hasFirstYear;
  private final Notices notices;
  private final TimeText text = new TimeText();
  private final PlainNumber number = new PlainNumber();
  private long countInJanuary1970;
  private boolean sawLaterCount;

  Times(String column, DataType type, IngestOptions options, Notices notices) {
    this.column = column;
    this.type = type;
    this.givenUnit = options.timeUnit(column).orElse(null);
    this.hasFirstYear = options.read().firstYear() != 0;
    this.notices = notices;
  }

  /** Days for a date column, and microseconds for the others. */
  long convert(InputRecord record, int node, Convention convention, Spellings spellings) {
    NodeKind kind = record.kind(node);
    if (kind.isText()) {
      NodeKind spelled = text.read(record, node, spellings);
      if (spelled != null) {
        if (text.wasCut()) {
          countCut();
        }
        if (text.hadShortYear() && !hasFirstYear) {
          notices.count(
              "Two-digit years of "
                  + column
                  + " that were read as 1969 to 2029; --first-year changes that");
        }
        return fit(spelled, text.micros());
      }
    }
    return switch (kind) {
      case DATE ->
          type.kind() == Kind.DATE ? record.number(node) : fit(kind, record.number(node) * DAY);
      case TIME, TIMESTAMP, INSTANT -> fit(kind, record.number(node));
      case NUMBER, LONG, STRING, CELL -> fromCount(record, node, convention, spellings);
      default -> throw notATime();
    };
  }

  /** Ends the run if every count so far fell in January 1970, the mark of a wrong unit. */
  void checkUnit() {
    if (countInJanuary1970 != 0 && !sawLaterCount) {
      throw new TarnException(
          ErrorCode.AMBIGUOUS_INPUT,
          "Every timestamp of column %s lands in January 1970, such as %d: say what the numbers"
              + " count with --time-unit %s=seconds, millis or micros",
          column,
          countInJanuary1970,
          column);
    }
  }

  private long fromCount(InputRecord record, int node, Convention convention, Spellings spellings) {
    long count = count(record, node, spellings);
    if (type.kind() == Kind.DATE && convention.isDebezium()) {
      return fit(NodeKind.DATE, inRange(TimeUnit.DAYS.toMicros(count), "days"));
    }
    if (givenUnit == null
        && type.kind() == Kind.DATE
        && count >= 1000_01_01
        && count <= 9999_12_31) {
      try {
        return LocalDate.parse(Long.toString(count), DateTimeFormatter.BASIC_ISO_DATE).toEpochDay();
      } catch (DateTimeException e) {
        throw notATime();
      }
    }
    if (givenUnit == null && type.kind() == Kind.DATE && count > 0 && count < 1_000_000) {
      throw RecordException.invalid(
          "it looks like a spreadsheet's serial number: format the cells as dates, and save them again");
    }
    EpochUnit unit = givenUnit != null ? givenUnit : usualUnit(convention);
    long micros = unit.toMicros(count);
    if (unit == EpochUnit.NANOS && count % 1000 != 0) {
      countCut();
    }
    if (type.kind() == Kind.TIME) {
      return fit(NodeKind.TIME, micros);
    }
    long value = fit(NodeKind.TIMESTAMP, inRange(micros, unit));
    if (givenUnit == null && count != 0) {
      if (micros > 0 && micros < 31 * DAY) {
        countInJanuary1970 = count;
      } else if (Math.abs(micros) >= 31 * DAY) {
        sawLaterCount = true;
      }
    }
    return value;
  }

  private long count(InputRecord record, int node, Spellings spellings) {
    if (number.read(record, node, spellings) && number.scale() == 0) {
      return number.unscaled();
    }
    String digits = JsonText.plain(record, node).strip().replaceFirst("\\.0+$", "");
    try {
      return record.kind(node) == NodeKind.NUMBER
          ? new BigDecimal(digits).longValueExact()
          : Long.parseLong(digits);
    } catch (NumberFormatException | ArithmeticException e) {
      throw notATime();
    }
  }

  private EpochUnit usualUnit(Convention convention) {
    boolean mysqlTime = convention == Convention.DEBEZIUM_MYSQL && type.kind() == Kind.TIME;
    return mysqlTime || (convention.isDebezium() && type.precision() > 3)
        ? EpochUnit.MICROS
        : EpochUnit.MILLIS;
  }

  private long fit(NodeKind kind, long micros) {
    if ((kind == NodeKind.TIME) != (type.kind() == Kind.TIME)) {
      throw notATime();
    }
    if (type.kind() == Kind.TIME && (micros < 0 || micros > DAY)) {
      throw RecordException.outOfRange("it is not within one day: use a STRING column");
    }
    if (type.kind() != Kind.DATE) {
      return micros;
    }
    if (micros % DAY != 0) {
      throw RecordException.invalid("it is not a whole day: use a TIMESTAMP column");
    }
    return micros / DAY;
  }

  private long inRange(long micros, Object unit) {
    if (micros < FIRST || micros >= LAST) {
      throw RecordException.outOfRange(
          "as %s it is thousands of years away: say what it counts with --time-unit",
          unit.toString().toLowerCase(Locale.ROOT));
    }
    return micros;
  }

  private void countCut() {
    notices.count("Values of " + column + " that were cut to microseconds");
  }

  private RecordException notATime() {
    return RecordException.invalid(
        "it is not %s",
        switch (type.kind()) {
          case DATE -> "a date such as 2026-03-04";
          case TIME -> "a time such as 13:05:00";
          default -> "a timestamp such as 2026-03-04 13:05:00";
        });
  }
}
