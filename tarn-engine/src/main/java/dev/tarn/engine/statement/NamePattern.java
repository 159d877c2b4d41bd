package dev.tarn.engine.statement;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Alternatives separated by {@code |}, in which {@code *} or {@code %} stands for any text. */
public record NamePattern(String text) {
  public static final NamePattern ANY = new NamePattern("*");

  public boolean namesSchema() {
    return text.contains(".");
  }

  /** Whether the name matches, with its schema or without. */
  public boolean matches(TableName name) {
    Pattern pattern =
        Pattern.compile(
            Stream.of(Names.fold(text).split("\\|", -1))
                .map(
                    alternative ->
                        Stream.of(alternative.strip().split("[*%]+", -1))
                            .map(Pattern::quote)
                            .collect(joining(".*")))
                .collect(joining("|")),
            Pattern.DOTALL);
    return pattern.matcher(name.name()).matches()
        || (namesSchema() && pattern.matcher(name.schema() + "." + name.name()).matches());
  }
}
