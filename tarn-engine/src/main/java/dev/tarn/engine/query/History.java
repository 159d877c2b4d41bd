package dev.tarn.engine.query;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.scan.Changes;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableVersion;
import dev.tarn.engine.relation.Snapshot;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the versions that {@code AT} and {@code changes()} name. */
final class History {
  private static final String PART = "((?:\"[^\"]*+\")++|[^\".]++)";
  private static final Pattern NAME = Pattern.compile(PART + "(?:\\." + PART + ")?");

  private final Snapshot snapshot;
  private final Function<String, @Nullable Object> evaluate;

  /** {@code evaluate} gives the value of a SQL expression. */
  History(Snapshot snapshot, Function<String, @Nullable Object> evaluate) {
    this.snapshot = snapshot;
    this.evaluate = evaluate;
  }

  TableVersion at(Table table, String unit, String moment) {
    return switch (unit) {
      case "VERSION" -> open(table, number(moment));
      case "TIMESTAMP" -> open(table, versionAt(table, moment));
      default ->
          throw new TarnException(
              ErrorCode.INVALID_QUERY, "AT takes VERSION or TIMESTAMP, not %s", unit);
    };
  }

  /** The name that the first argument of {@code changes()} spells, with or without quotes. */
  List<String> path(String argument) {
    String text = String.valueOf(value("VARCHAR", argument));
    Matcher name = NAME.matcher(text);
    return name.matches()
        ? Stream.of(name.group(1), name.group(2))
            .filter(Objects::nonNull)
            .map(History::unquote)
            .toList()
        : List.of(text.split("\\.", 2));
  }

  private static String unquote(String part) {
    return part.startsWith("\"")
        ? part.substring(1, part.length() - 1).replace("\"\"", "\"")
        : part;
  }

  long number(String expression) {
    return (Long) value("BIGINT", expression);
  }

  Changes changes(Table table, long from, TableVersion to) {
    if (from > to.number()) {
      throw new TarnException(
          ErrorCode.VERSION_NOT_FOUND,
          "Changes of %s cannot run from version %d back to %d",
          table.name(),
          from,
          to.number());
    }
    return to.changesSince(from)
        .orElseThrow(() -> notKept(table, "the changes since version " + from));
  }

  TableVersion open(Table table, long version) {
    return snapshot.version(table, version).orElseThrow(() -> notKept(table, "version " + version));
  }

  private long versionAt(Table table, String moment) {
    Instant instant =
        value("TIMESTAMPTZ", moment) instanceof OffsetDateTime time
            ? time.toInstant()
            : Instant.MAX;
    return table.versionAt(instant).orElseThrow(() -> notKept(table, "a version at " + instant));
  }

  private Object value(String type, String expression) {
    Object value = evaluate.apply("CAST(" + expression + " AS " + type + ")");
    if (value == null) {
      throw new TarnException(
          ErrorCode.INVALID_QUERY, "%s is NULL, so it names no version", expression);
    }
    return value;
  }

  private static TarnException notKept(Table table, String what) {
    return new TarnException(
        ErrorCode.VERSION_NOT_FOUND,
        "Table %s does not have %s: sys.snapshots lists the versions that are kept",
        table.name(),
        what);
  }
}
