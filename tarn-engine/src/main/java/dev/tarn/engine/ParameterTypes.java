package dev.tarn.engine;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableSchema;
import dev.tarn.duckdb.DuckTypes;
import dev.tarn.engine.context.StatementContext;
import dev.tarn.engine.dml.Inserts;
import dev.tarn.engine.parse.SourceText;
import dev.tarn.engine.parse.StatementParser;
import dev.tarn.engine.parse.Template;
import dev.tarn.engine.statement.ObjectName;
import dev.tarn.engine.statement.RowSource;
import dev.tarn.engine.statement.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Works out the types of a statement's parameters from where they stand. */
final class ParameterTypes {
  private static final int MOST_SINGLE_PROBES = 32;
  private static final Pattern PARAMETER = Pattern.compile("\\$(\\d{1,5})");
  private static final Pattern QUANTIFIED =
      Pattern.compile("(?i)\\b(?:any|all|some)\\s*\\(\\s*\\$(\\d{1,5})\\s*\\)");

  private final StatementContext context;
  private final List<@Nullable String> types;
  private final Set<Integer> lists = new HashSet<>();

  /** Takes DuckDB's name for each type that is known already, and null for the others. */
  ParameterTypes(StatementContext context, List<@Nullable String> declared) {
    this.context = context;
    this.types = new ArrayList<>(declared);
  }

  /** Leaves null where a parameter's place does not tell. */
  List<@Nullable String> of(Template template) {
    String numbered = template.fill(number -> "$" + number);
    String query = asQuery(StatementParser.parse(SourceText.of(numbered)).statement());
    if (query == null) {
      return types;
    }
    // DuckDB finds no type in x = ANY($1), so it is asked about x = $1.
    Template probe =
        Template.of(
            QUANTIFIED
                .matcher(query)
                .replaceAll(
                    found -> {
                      int number = Integer.parseInt(found.group(1));
                      if (number < 1 || number > types.size() || types.get(number - 1) != null) {
                        return "$0";
                      }
                      lists.add(number);
                      return "\\$$1";
                    }));
    ask(probe, unknown(probe));
    // One parameter that DuckDB cannot type hides all that come after it.
    List<Integer> left = unknown(probe);
    if (probe.used().size() > 1) {
      left.stream().limit(MOST_SINGLE_PROBES).forEach(number -> ask(probe, List.of(number)));
    }
    unknown(probe).stream()
        .filter(probe::isOperand)
        .limit(MOST_SINGLE_PROBES)
        .forEach(number -> tryAsOperand(probe, number));
    return types;
  }

  private List<Integer> unknown(Template probe) {
    return probe.used().stream()
        .filter(n -> n <= types.size() && types.get(n - 1) == null)
        .toList();
  }

  private void ask(Template probe, List<Integer> numbers) {
    if (numbers.isEmpty()) {
      return;
    }
    Map<Integer, String> renumbered = new HashMap<>();
    numbers.forEach(number -> renumbered.put(number, "$" + (renumbered.size() + 1)));
    List<@Nullable String> found =
        attempt(probe.fill(n -> renumbered.getOrDefault(n, placeholder(n)))).orElse(List.of());
    for (int i = 0; i < found.size() && i < numbers.size(); i++) {
      String type = found.get(i);
      int number = numbers.get(i);
      types.set(number - 1, type != null && lists.contains(number) ? type + "[]" : type);
    }
  }

  private void tryAsOperand(Template probe, int number) {
    if (attempt(probe.fill(n -> n == number ? "CAST(NULL AS INTEGER)" : placeholder(n)))
        .isPresent()) {
      types.set(number - 1, "DECIMAL(18,3)");
    }
  }

  private String placeholder(int number) {
    String type = number > types.size() || lists.contains(number) ? null : types.get(number - 1);
    return type == null ? "NULL" : "CAST(NULL AS " + type + ")";
  }

  /** Empty if the query is not valid so; what is really wrong with it shows when it runs. */
  private Optional<List<@Nullable String>> attempt(String query) {
    try {
      return Optional.of(context.runner().parameterTypes(query));
    } catch (TarnException failure) {
      if (failure.code() == ErrorCode.CANCELLED) {
        throw failure;
      }
      return Optional.empty();
    }
  }

  /** Types what goes straight into a column, and returns a query with the other parameters. */
  private @Nullable String asQuery(Statement statement) {
    if (statement instanceof Statement.Query query) {
      return query.sql();
    }
    if (statement instanceof Statement.Explain explain) {
      return explain.query();
    }
    if (statement instanceof Statement.CreateTable create) {
      return create.query();
    }
    if (statement instanceof Statement.Insert insert) {
      return asQuery(insert);
    }
    if (statement instanceof Statement.Update update) {
      TableSchema schema = schemaOf(update.selection().table());
      List<String> others = new ArrayList<>();
      for (Statement.Assignment assignment : update.assignments()) {
        assign(assignment.value(), schema.column(assignment.column()), others);
      }
      return select(update.selection(), others);
    }
    return statement instanceof Statement.Delete delete
        ? select(delete.selection(), List.of())
        : null;
  }

  private @Nullable String asQuery(Statement.Insert insert) {
    if (insert.source() instanceof RowSource.FromQuery query) {
      return insert.with() + "SELECT * FROM (" + query.sql() + ")";
    }
    List<Column> targets = Inserts.targets(schemaOf(insert.table()), insert.columns());
    List<String> others = new ArrayList<>();
    for (List<RowSource.Cell> row : ((RowSource.FromValues) insert.source()).rows()) {
      for (int i = 0; i < row.size() && i < targets.size(); i++) {
        assign(row.get(i).sql(), targets.get(i), others);
      }
    }
    return others.isEmpty() ? null : insert.with() + "SELECT " + String.join(", ", others);
  }

  private void assign(@Nullable String value, Column column, List<String> others) {
    if (value == null || !value.contains("$")) {
      return;
    }
    Matcher parameter = PARAMETER.matcher(value);
    int index = parameter.matches() ? Integer.parseInt(parameter.group(1)) - 1 : -1;
    if (index < 0 || index >= types.size()) {
      others.add("(" + value + ")");
    } else if (types.get(index) == null) {
      types.set(index, DuckTypes.name(column.type()));
    }
  }

  private String select(Statement.Selection selection, List<String> values) {
    return selection.with()
        + ("SELECT " + (values.isEmpty() ? "1" : String.join(", ", values)))
        + (" FROM " + context.resolve(selection.table()).quoted())
        + (selection.alias() == null ? "" : " AS " + Names.quote(selection.alias()))
        + (selection.joined() == null ? "" : ", " + selection.joined())
        + (selection.condition() == null ? "" : " WHERE (" + selection.condition() + ")");
  }

  private TableSchema schemaOf(ObjectName table) {
    return context.table(table).definition().schema();
  }
}
