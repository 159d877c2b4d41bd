package dev.tarn.engine.rollup;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tarn.core.table.Column;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.DataType;
import dev.tarn.duckdb.DuckTypes;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Aggregate;
import dev.tarn.duckdb.syntax.Expr.Call;
import dev.tarn.duckdb.syntax.Expr.Cast;
import dev.tarn.duckdb.syntax.Expr.Field;
import dev.tarn.duckdb.syntax.Expr.Literal;
import dev.tarn.duckdb.syntax.Expr.Name;
import dev.tarn.duckdb.syntax.NotUnderstood;
import dev.tarn.engine.aggregate.Measure;
import dev.tarn.engine.aggregate.State;
import dev.tarn.engine.block.Block;
import dev.tarn.engine.block.Normalizer;
import dev.tarn.engine.block.Oracle;
import dev.tarn.engine.block.Wording;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The columns of the table that holds a view: one row for each combination of its keys, with the
 * states of the base rows that have it.
 */
public final class StateLayout {
  /** Starts the name of every column that Tarn adds. */
  public static final String PREFIX = "_tarn_";

  public static final String COUNT = PREFIX + "count";
  public static final String RANGE = PREFIX + "range";

  private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z]\\w*");
  private static final Set<String> WIDENED =
      Set.of("UTINYINT", "USMALLINT", "UINTEGER", "UBIGINT", "HUGEINT");

  private final Map<Expr, Key> keys = new LinkedHashMap<>();
  private final Map<State, Column> states = new LinkedHashMap<>();
  private final @Nullable Sequence sequence;
  private final Oracle oracle;

  /**
   * A stored expression.
   *
   * @param type the expression's own type, which may be one that the column only stands in for
   */
  public record Key(Expr expr, String type, Column column) {
    /** The expression's value, read from a row of the state table. */
    public Expr read(String alias) {
      Expr stored = new Name(List.of(alias, column.name()));
      return DuckTypes.name(column.type()).equals(type) ? stored : new Cast(stored, type);
    }
  }

  /** Throws {@link NotUnderstood} if the block's result cannot be kept as states. */
  public StateLayout(
      Block block, List<ResultColumn> outputs, @Nullable Sequence sequence, Oracle oracle) {
    this.sequence = sequence;
    this.oracle = oracle;
    for (int i = 0; i < outputs.size(); i++) {
      String name = outputs.get(i).name();
      block
          .ofRows(block.outputs().get(i))
          // An output may fail on the very groups that HAVING removes.
          .filter(
              expr ->
                  expr.contains(Field.class)
                      && (block.having() == null || block.groups().contains(expr)))
          .ifPresent(expr -> addKey(Normalizer.normalize(expr), isPlainName(name) ? name : null));
    }
    block.groups().forEach(group -> addKey(group, null));
    List<State> needed = new ArrayList<>(List.of(State.ROWS));
    for (Aggregate call : block.aggregateCalls()) {
      Measure measure = Measure.of(call, oracle);
      if (measure instanceof Measure.Merged merged) {
        needed.addAll(merged.state().withCompanions());
      } else {
        addKey(((Measure.Distinct) measure).argument(), null);
      }
    }
    if (sequence != null) {
      addKey(new Cast(sequence.range(), "BIGINT"), RANGE);
    }
    if (keys.isEmpty()) {
      addKey(new Cast(Literal.of(0), "INTEGER"), null);
    }
    needed.forEach(this::addState);
  }

  private void addKey(Expr expr, @Nullable String name) {
    if (keys.containsKey(expr)) {
      return;
    }
    String type = oracle.typeOf(expr);
    String columnName = name == null ? PREFIX + "key" + keys.size() : name;
    Column column = Column.optional(keys.size() + 1, columnName, storedType(expr, type));
    keys.put(expr, new Key(expr, type, column));
    if (column.type().isFloatingPoint()) {
      // Grouping takes -0.0 for 0.0, but other expressions can tell them apart.
      addKey(new Cast(Call.of("signbit", expr), "BOOLEAN"), null);
    }
  }

  private void addState(State state) {
    if (!states.containsKey(state)) {
      String name =
          states.isEmpty() ? COUNT : PREFIX + Names.fold(state.kind().name()) + states.size();
      DataType type = storedType(state.argument(), state.valueType());
      states.put(state, Column.optional(keys.size() + states.size() + 1, name, type));
    }
  }

  private static DataType storedType(Expr expr, String type) {
    ResultColumn column = new ResultColumn("", type);
    return (WIDENED.contains(type) ? column.storableType() : column.dataType())
        .orElseThrow(
            () ->
                new NotUnderstood(
                    Wording.of(expr) + " is of type " + type + ", which no column can have"));
  }

  public Collection<Key> keys() {
    return keys.values();
  }

  public @Nullable Key key(Expr expr) {
    return keys.get(expr);
  }

  /** The stored states, {@link State#ROWS} first. */
  public Set<State> states() {
    return states.keySet();
  }

  public Column column(State state) {
    return requireNonNull(states.get(state));
  }

  public @Nullable Sequence sequence() {
    return sequence;
  }

  public List<Column> keyColumns() {
    return keys.values().stream().map(Key::column).toList();
  }

  /** The keys' columns, then the states'. */
  public List<Column> columns() {
    return Stream.concat(keyColumns().stream(), states.values().stream()).toList();
  }

  /** {@link #columns}, then the range's label if there is a sequence. */
  public TableSchema schema() {
    List<Column> columns = new ArrayList<>(columns());
    if (sequence != null) {
      columns.add(Column.optional(columns.size() + 1, sequence.labelColumn(), DataType.STRING));
    }
    return new TableSchema(columns, keyColumns().stream().map(Column::name).toList());
  }

  /** Whether an output's name can serve as a stored column's, for other engines to read. */
  public static boolean isPlainName(String name) {
    return PLAIN_NAME.matcher(name).matches();
  }

  /** An entry of a select list with the column's type and name. */
  public static String castTo(Column column, String value) {
    return DuckTypes.cast(value, column.type()) + " AS " + Names.quote(column.name());
  }

  /** Column names as a select list. */
  public static String list(List<Column> columns) {
    return columns.stream().map(column -> Names.quote(column.name())).collect(joining(", "));
  }

  /** A condition that two relations with the key columns are at the same key. */
  public String sameKey(String left, String right) {
    return sameValues(keyColumns(), left, right);
  }

  public static String sameValues(List<Column> columns, String left, String right) {
    return columns.stream()
        .map(column -> Names.quote(column.name()))
        .map(name -> left + "." + name + " IS NOT DISTINCT FROM " + right + "." + name)
        .collect(joining(" AND "));
  }
}
