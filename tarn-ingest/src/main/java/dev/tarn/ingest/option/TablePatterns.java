package dev.tarn.ingest.option;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Picks source tables by {@code name} or {@code schema.name}, where * stands for any text. */
public final class TablePatterns {
  private final List<Pattern> patterns;

  TablePatterns(OptionValues values, Option option) {
    this.patterns =
        values.all(option).stream()
            .flatMap(list -> OptionValues.names(option, list).stream())
            .map(
                glob -> Stream.of(glob.split("\\*", -1)).map(Pattern::quote).collect(joining(".*")))
            .map(regex -> Pattern.compile(regex, Pattern.CASE_INSENSITIVE | Pattern.DOTALL))
            .toList();
  }

  public boolean isEmpty() {
    return patterns.isEmpty();
  }

  /** With no pattern, every table matches. */
  public boolean matches(String namespace, String name) {
    return patterns.isEmpty()
        || patterns.stream()
            .anyMatch(
                p -> p.matcher(name).matches() || p.matcher(namespace + "." + name).matches());
  }
}
