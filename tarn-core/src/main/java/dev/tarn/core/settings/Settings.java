package dev.tarn.core.settings;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A warehouse's settings by dotted key, such as {@code server.query-timeout}. */
public final class Settings {
  public static final Settings NONE = new Settings(Map.of());

  private static final Pattern QUANTITY = Pattern.compile("(\\d{1,12})\\s*([a-z]*)");
  private static final Map<String, Long> MILLIS =
      Map.of(
          "ms", 1L, "s", 1_000L, "m", 60_000L, "min", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
  private static final Map<String, Long> BYTES =
      Map.of(
          "", 1L, "b", 1L, "kb", 1L << 10, "kib", 1L << 10, "mb", 1L << 20, "mib", 1L << 20, "gb",
          1L << 30, "gib", 1L << 30, "tb", 1L << 40, "tib", 1L << 40);

  private final Map<String, String> values;

  private Settings(Map<String, String> values) {
    this.values = Map.copyOf(values);
  }

  public static Settings of(Map<String, String> values) {
    return new Settings(values);
  }

  /** These settings with others, such as a command's flags, laid over them. */
  public Settings with(Map<String, String> overrides) {
    Map<String, String> merged = new HashMap<>(values);
    merged.putAll(overrides);
    return new Settings(merged);
  }

  public Map<String, String> all() {
    return values;
  }

  /** A list in the file is its items, joined by commas. */
  public Optional<String> get(String key) {
    return Optional.ofNullable(values.get(key));
  }

  /** The settings below a key, without that key and its dot. */
  public Map<String, String> under(String prefix) {
    Map<String, String> below = new TreeMap<>();
    values.forEach(
        (key, value) -> {
          if (key.startsWith(prefix + ".")) {
            below.put(key.substring(prefix.length() + 1), value);
          }
        });
    return below;
  }

  public boolean flag(String key, boolean otherwise) {
    return switch (get(key).orElse(Boolean.toString(otherwise)).toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw invalid(key, "true or false");
    };
  }

  public int count(String key, int otherwise) {
    String expected = "a whole number, 0 or more";
    long count = quantity(key, Map.of("", 1L), expected).orElse((long) otherwise);
    if (count > Integer.MAX_VALUE) {
      throw invalid(key, expected);
    }
    return (int) count;
  }

  public long bytes(String key, long otherwise) {
    return quantity(key, BYTES, "a size such as 512MB or 4GB").orElse(otherwise);
  }

  public Duration duration(String key, Duration otherwise) {
    return quantity(key, MILLIS, "a time such as 500ms, 30s, 5m, 2h or 7d")
        .map(Duration::ofMillis)
        .orElse(otherwise);
  }

  /**
   * The failure for a value that is not what its key takes. Not for secrets: it shows the value.
   */
  public TarnException invalid(String key, String expected) {
    return new TarnException(
        ErrorCode.INVALID_SETTING,
        "The setting %s is '%s': give %s",
        key,
        values.get(key),
        expected);
  }

  private Optional<Long> quantity(String key, Map<String, Long> units, String expected) {
    return get(key)
        .map(
            text -> {
              Matcher parts = QUANTITY.matcher(text.strip().toLowerCase(Locale.ROOT));
              if (!parts.matches()) {
                throw invalid(key, expected);
              }
              long number = Long.parseLong(parts.group(1));
              // Zero needs no unit.
              long unit = units.getOrDefault(parts.group(2), text.strip().equals("0") ? 1L : 0L);
              if (unit == 0 || number > Long.MAX_VALUE / unit) {
                throw invalid(key, expected);
              }
              return number * unit;
            });
  }
}
