package dev.tarn.ingest.expression;

import dev.tarn.ingest.convert.TimeText;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.NodeKind;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The {@code time:} functions, and those such as {@code YYYY()} that give the time now, in UTC. */
public final class TimeFunctions {
  private TimeFunctions() {}

  public static Instant now() {
    return Instant.now();
  }

  public static Instant millisecondsToDateTime(long millis) {
    return Instant.ofEpochMilli(millis);
  }

  public static long dateTimeToMilliseconds(@Nullable Object time) {
    return instant(time).toEpochMilli();
  }

  public static String extractStringFromDate(@Nullable Object time, String pattern) {
    return extractStringFromDateTZ(time, "UTC", pattern);
  }

  public static String extractStringFromDateTZ(@Nullable Object time, String zone, String pattern) {
    return time == null
        ? ""
        : DateTimeFormatter.ofPattern(pattern, Locale.US)
            .format(instant(time).atZone(ZoneId.of(zone)));
  }

  public static long extractLongFromDate(@Nullable Object time, String pattern) {
    return Long.parseLong(extractStringFromDate(time, pattern).replaceAll("\\D", ""));
  }

  public static String year() {
    return extractStringFromDate(now(), "yyyy");
  }

  public static String shortYear() {
    return extractStringFromDate(now(), "yy");
  }

  public static String month() {
    return extractStringFromDate(now(), "MM");
  }

  public static String day() {
    return extractStringFromDate(now(), "dd");
  }

  public static String hour() {
    return extractStringFromDate(now(), "HH");
  }

  public static String minute() {
    return extractStringFromDate(now(), "mm");
  }

  public static String second() {
    return extractStringFromDate(now(), "ss");
  }

  /** JSON has no times, so milliseconds and ISO text stand for them. */
  private static Instant instant(@Nullable Object time) {
    if (time instanceof Instant instant) {
      return instant;
    }
    if (time instanceof Long millis) {
      return Instant.ofEpochMilli(millis);
    }
    InputRecord holder = new InputRecord();
    int node = holder.add(NodeKind.STRING);
    holder.setText(node, NodeKind.STRING, String.valueOf(time));
    TimeText text = new TimeText();
    if (text.read(holder, node, null) == null) {
      throw new IllegalArgumentException(time + " is not a date or a time");
    }
    return Instant.EPOCH.plus(text.micros(), ChronoUnit.MICROS);
  }
}
