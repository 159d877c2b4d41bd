package dev.tarn.engine.advice;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Field;
import dev.tarn.duckdb.syntax.Expr.Form;
import dev.tarn.engine.block.Normalizer;
import dev.tarn.engine.block.Wording;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes a sketch as a query that a person would want to read. */
final class SketchPrinter {
  private static final int NAME_LENGTH = 40;
  private static final Pattern WORD = Pattern.compile("[a-z][a-z0-9_]*");
  private static final Set<String> FILLER =
      Set.of(
          "cast",
          "as",
          "date_trunc",
          "case",
          "when",
          "then",
          "else",
          "end",
          "filter",
          "where",
          "null",
          "and");

  private final Sketch sketch;
  private final UnaryOperator<String> identifier;
  private final List<String> aliases = new ArrayList<>();

  /** {@code identifier} quotes a name if it needs quotes. */
  SketchPrinter(Sketch sketch, UnaryOperator<String> identifier) {
    this.sketch = sketch;
    this.identifier = identifier;
    Set<String> taken = new HashSet<>();
    sketch.join().inputs().forEach(input -> aliases.add(unused(input.name().name(), taken)));
  }

  /** A name such as {@code orders_by_status_day} that is not among those taken, and then is. */
  String viewName(Set<String> taken) {
    String tables =
        sketch.join().inputs().stream()
            .map(input -> input.name().name())
            .distinct()
            .limit(2)
            .collect(joining("_"));
    String keys = sketch.keys().stream().map(SketchPrinter::nameOf).limit(2).collect(joining("_"));
    return unused(tables + (keys.isEmpty() ? "_totals" : "_by_" + keys), taken);
  }

  String query() {
    Set<String> taken = new HashSet<>();
    List<String> items = new ArrayList<>();
    Stream.concat(sketch.keys().stream(), sketch.aggregates().stream())
        .forEach(
            expr -> {
              String name = unused(nameOf(expr), taken);
              boolean named = expr instanceof Field field && field.name().equals(name);
              items.add(print(expr) + (named ? "" : " AS " + identifier.apply(name)));
            });
    List<Expr> conditions = new ArrayList<>(sketch.join().predicates());
    String from = from(conditions);
    conditions.addAll(sketch.filters());
    return "SELECT "
        + String.join(", ", items)
        + from
        + (conditions.isEmpty() ? "" : " WHERE " + allOf(conditions))
        + (sketch.keys().isEmpty()
            ? ""
            : IntStream.rangeClosed(1, sketch.keys().size())
                .mapToObj(Integer::toString)
                .collect(joining(", ", " GROUP BY ", "")));
  }

  /** Moves each condition that it can into an ON clause. */
  private String from(List<Expr> conditions) {
    StringBuilder from = new StringBuilder(" FROM " + table(0));
    Set<Integer> joined = new HashSet<>(Set.of(0));
    List<Integer> waiting = new ArrayList<>(sketch.join().joinOrder().subList(1, aliases.size()));
    while (!waiting.isEmpty()) {
      // An input that joins to those before it goes first, to spare the reader a CROSS JOIN.
      Integer next =
          waiting.stream()
              .filter(
                  input ->
                      !sketch.join().inputs().get(input).isOuter()
                          && !within(conditions, joined, input).isEmpty())
              .findFirst()
              .orElse(waiting.get(0));
      List<Expr> outer = sketch.join().inputs().get(next).on();
      List<Expr> on = outer == null ? within(conditions, joined, next) : outer;
      if (outer == null) {
        conditions.removeAll(on);
        from.append(
            on.isEmpty()
                ? " CROSS JOIN " + table(next)
                : " JOIN " + table(next) + " ON " + allOf(on));
      } else {
        from.append(" LEFT JOIN ")
            .append(table(next))
            .append(" ON ")
            .append(on.isEmpty() ? "true" : allOf(on));
      }
      waiting.remove(next);
      joined.add(next);
    }
    return from.toString();
  }

  private static List<Expr> within(List<Expr> conditions, Set<Integer> joined, int next) {
    return conditions.stream()
        .filter(
            condition ->
                condition
                    .nodes(Field.class)
                    .allMatch(field -> field.source() == next || joined.contains(field.source())))
        .toList();
  }

  private String table(int input) {
    TableName name = sketch.join().inputs().get(input).name();
    String alias =
        aliases.get(input).equals(name.name()) ? "" : " AS " + identifier.apply(aliases.get(input));
    return identifier.apply(name.schema()) + "." + identifier.apply(name.name()) + alias;
  }

  private String allOf(List<Expr> conditions) {
    return conditions.stream()
        .map(
            condition ->
                Normalizer.isComparison(condition) ? print(condition) : named(condition).sql())
        .collect(joining(" AND "));
  }

  private String print(Expr expr) {
    return Wording.bare(named(expr));
  }

  private Expr named(Expr expr) {
    return expr.transform(
        node ->
            node instanceof Field field
                ? Form.verbatim(
                    (aliases.size() == 1 ? "" : identifier.apply(aliases.get(field.source())) + ".")
                        + identifier.apply(field.name()))
                : node);
  }

  private static String nameOf(Expr expr) {
    if (expr instanceof Field field) {
      return field.name();
    }
    String words =
        WORD.matcher(Names.fold(Wording.of(expr)))
            .results()
            .map(word -> word.group())
            .filter(word -> !FILLER.contains(word))
            .distinct()
            .collect(joining("_"));
    return words.equals("count")
        ? "row_count"
        : words.isEmpty() ? "value" : words.substring(0, Math.min(words.length(), NAME_LENGTH));
  }

  private static String unused(String name, Set<String> taken) {
    String free = name;
    for (int suffix = 2; !taken.add(Names.fold(free)); suffix++) {
      free = name + "_" + suffix;
    }
    return free;
  }
}
