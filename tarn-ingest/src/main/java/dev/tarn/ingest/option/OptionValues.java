package dev.tarn.ingest.option;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Options as they were typed, with readers that say what is wrong with a value. */
public final class OptionValues {
  private final Map<Option, List<String>> values = new EnumMap<>(Option.class);

  /** Gives an option its values, in place of any that it had. */
  public OptionValues set(Option option, String... given) {
    values.put(option, List.of(given));
    return this;
  }

  /** These values, with another set's taking precedence. */
  public OptionValues overriddenBy(OptionValues other) {
    OptionValues merged = new OptionValues();
    merged.values.putAll(values);
    merged.values.putAll(other.values);
    return merged;
  }

  public Map<Option, List<String>> asMap() {
    return new EnumMap<>(values);
  }

  public List<String> all(Option option) {
    return values.getOrDefault(option, List.of());
  }

  Optional<String> text(Option option) {
    List<String> given = all(option);
    if (given.size() > 1) {
      throw invalid(option, String.join(", ", given), "one value");
    }
    return given.stream().findFirst();
  }

  boolean isOn(Option option) {
    String value = text(option).orElse("false");
    if (!value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
      throw invalid(option, value, "true or false");
    }
    return Boolean.parseBoolean(value);
  }

  <E extends Enum<E>> Optional<E> choice(Option option, Class<E> type) {
    return text(option).map(value -> choice(option, value, type));
  }

  static <E extends Enum<E>> E choice(Option option, String value, Class<E> type) {
    List<E> choices = List.of(type.getEnumConstants());
    return choices.stream()
        .filter(choice -> Option.spelling(choice).equalsIgnoreCase(value.replace('_', '-')))
        .findFirst()
        .orElseThrow(
            () ->
                invalid(
                    option,
                    value,
                    choices.stream().map(Option::spelling).collect(joining(", ", "one of ", ""))));
  }

  int number(Option option, int least, int otherwise) {
    Optional<String> value = text(option);
    if (value.isEmpty()) {
      return otherwise;
    }
    if (!value.get().matches("\\d{1,9}") || Integer.parseInt(value.get()) < least) {
      throw invalid(option, value.get(), "a whole number from " + least);
    }
    return Integer.parseInt(value.get());
  }

  /** Values of the form {@code [NAME=]VALUE} by folded name, which is empty where left out. */
  <T> Map<String, T> byName(Option option, Function<String, T> read) {
    Map<String, T> named = new HashMap<>();
    for (String value : all(option)) {
      int equals = value.lastIndexOf('=');
      String name = Names.fold(value.substring(0, Math.max(equals, 0)).strip());
      if (named.put(name, read.apply(value.substring(equals + 1).strip())) != null) {
        throw invalid(option, value, "one value for each name, as " + option.label());
      }
    }
    return named;
  }

  static List<String> names(Option option, String value) {
    List<String> names = Stream.of(value.split(",", -1)).map(String::strip).toList();
    if (names.contains("")) {
      throw invalid(option, value, "names with commas between them");
    }
    return names;
  }

  static TarnException invalid(Option option, String value, String expected) {
    return new TarnException(
        ErrorCode.INVALID_OPTION, "%s cannot be '%s': give %s", option.flag(), value, expected);
  }
}
