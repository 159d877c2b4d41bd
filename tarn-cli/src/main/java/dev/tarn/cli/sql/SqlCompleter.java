package dev.tarn.cli.sql;

import dev.tarn.core.table.Names;
import dev.tarn.engine.parse.StatementParser;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jline.reader.Candidate;
import org.jline.reader.Completer;
import org.jline.reader.LineReader;
import org.jline.reader.ParsedLine;

/** Completes keywords, tables, and the columns of the tables that a statement mentions. */
final class SqlCompleter implements Completer {
  private static final List<String> QUERY_KEYWORDS =
      List.of(
          ("AND ASC BETWEEN BIGINT BINARY BOOLEAN CASE CAST CROSS DATE DECIMAL DOUBLE ELSE END"
                  + " EXCEPT FILTER FLOAT GROUP HAVING ICEBERG ILIKE INNER INT INTERSECT INTERVAL"
                  + " IS JOIN JSON KUDU LEFT LIMIT OFFSET ON ORDER OUTER OVER PIVOT QUALIFY RIGHT"
                  + " ROLLUP SELECT SMALLINT STRING SUMMARIZE THEN TIMESTAMP TIMESTAMPTZ TINYINT"
                  + " UNION UNPIVOT UUID VERSION WHEN WINDOW")
              .split(" ", -1));
  private static final Set<String> BEFORE_TABLE =
      Set.of(
          "from",
          "join",
          "into",
          "update",
          "table",
          "view",
          "describe",
          "d",
          "truncate",
          "optimize",
          "vacuum",
          "checkpoint",
          "summarize");

  private final Supplier<Map<String, List<String>>> relations;

  /** Takes a source of column names by table, which it asks anew each time. */
  SqlCompleter(Supplier<Map<String, List<String>>> relations) {
    this.relations = relations;
  }

  @Override
  public void complete(LineReader reader, ParsedLine line, List<Candidate> candidates) {
    Map<String, List<String>> tables = relations.get();
    String word = line.word().substring(0, line.wordCursor());
    Set<String> choices = new TreeSet<>(tables.keySet());
    int index = line.wordIndex();
    if (index == 0 || !BEFORE_TABLE.contains(Names.fold(line.words().get(index - 1)))) {
      String qualifier = word.substring(0, word.lastIndexOf('.') + 1);
      columns(tables, line.words()).forEach(column -> choices.add(qualifier + column));
      boolean lowerCase = !word.isEmpty() && word.equals(Names.fold(word));
      Stream.concat(QUERY_KEYWORDS.stream(), StatementParser.keywords().stream())
          .forEach(keyword -> choices.add(lowerCase ? Names.fold(keyword) : keyword));
    }
    choices.forEach(choice -> candidates.add(new Candidate(choice)));
  }

  /** Until a table is named, as in a select list, every user table's columns may be meant. */
  private static Stream<String> columns(Map<String, List<String>> tables, List<String> words) {
    List<String> named = words.stream().map(Names::fold).filter(tables::containsKey).toList();
    Stream<String> candidates =
        named.isEmpty()
            ? tables.keySet().stream().filter(name -> !name.startsWith("sys."))
            : named.stream();
    return candidates.flatMap(name -> tables.getOrDefault(name, List.of()).stream());
  }
}
