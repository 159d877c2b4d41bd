package dev.tarn.engine.block;

import dev.tarn.core.store.PlainView;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Aggregate;
import dev.tarn.duckdb.syntax.Expr.Call;
import dev.tarn.duckdb.syntax.Expr.Cast;
import dev.tarn.duckdb.syntax.Expr.Field;
import dev.tarn.duckdb.syntax.Expr.Literal;
import dev.tarn.duckdb.syntax.Expr.Subquery;
import dev.tarn.duckdb.syntax.Expr.Window;
import dev.tarn.duckdb.syntax.NotUnderstood;
import dev.tarn.duckdb.syntax.Select;
import dev.tarn.duckdb.syntax.Select.Derived;
import dev.tarn.duckdb.syntax.Select.From;
import dev.tarn.duckdb.syntax.Select.Item;
import dev.tarn.duckdb.syntax.Select.JoinKind;
import dev.tarn.duckdb.syntax.Select.Named;
import dev.tarn.duckdb.syntax.SqlParser;
import dev.tarn.engine.block.Join.Input;
import dev.tarn.engine.block.Scope.Visible;
import dev.tarn.engine.relation.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Flattens FROM and WHERE into one {@link Join}, through subqueries, CTEs and plain views. */
final class JoinReader {
  private final BlockCatalog catalog;
  private final SqlParser parser;
  private final Oracle oracle;
  private final List<Input> inputs = new ArrayList<>();
  private final List<Expr> predicates = new ArrayList<>();

  JoinReader(BlockCatalog catalog, SqlParser parser, Oracle oracle) {
    this.catalog = catalog;
    this.parser = parser;
    this.oracle = oracle;
  }

  /** Adds a SELECT's rows to the join, and returns its names. */
  SelectNames read(Select select, String schema) {
    SelectNames names = new SelectNames(from(select.from(), schema), select.items(), oracle);
    if (select.where() != null) {
      predicates.addAll(Normalizer.conjuncts(names.columnsFirst(select.where())));
    }
    return names;
  }

  Join join() {
    return new Join(List.copyOf(inputs), predicates.stream().distinct().toList());
  }

  private Scope from(From from, String schema) {
    if (from instanceof Named named) {
      return named(named, schema);
    }
    if (from instanceof Derived derived) {
      return scope(
          List.of(List.of(Names.fold(derived.alias()))),
          renamed(inline(derived.select(), schema), derived.columnNames()));
    }
    return join((Select.Join) from, schema);
  }

  private Scope named(Named named, String schema) {
    NotUnderstood unknown =
        new NotUnderstood(String.join(".", named.path()) + " is not one of Tarn's tables");
    TableName name = Snapshot.nameOf(named.path(), schema).orElseThrow(() -> unknown);
    List<Item> items;
    Optional<List<ResultColumn>> columns = catalog.columns(name);
    if (columns.isPresent()) {
      int source = inputs.size();
      inputs.add(new Input(name, null));
      items =
          columns.get().stream()
              .map(c -> new Item(new Field(source, c.name(), c.type()), c.name()))
              .toList();
    } else {
      PlainView view = catalog.plainView(name).orElseThrow(() -> unknown);
      items =
          renamed(
              inline(parser.tree(view.sql()).select(), view.defaultSchema()), view.columnNames());
    }
    List<List<String>> qualifiers =
        named.alias().isEmpty()
            ? List.of(List.of(name.name()), List.of(name.schema(), name.name()))
            : List.of(List.of(Names.fold(named.alias())));
    return scope(qualifiers, renamed(items, named.columnNames()));
  }

  private List<Item> inline(Select select, String schema) {
    if (!select.groupingSets().isEmpty()
        || select.groupByAll()
        || select.distinctOn() != null
        || Stream.of(select.having(), select.qualify(), select.limit(), select.offset())
            .anyMatch(Objects::nonNull)
        || !select.order().isEmpty()
        || select.items().stream()
            .anyMatch(
                item ->
                    item.expr().contains(Aggregate.class) || item.expr().contains(Window.class))) {
      throw new NotUnderstood("it reads a subquery or view that groups, sorts or limits its rows");
    }
    long subqueries = subqueries(conditions());
    List<Item> items = read(select, schema).items();
    // A subquery is kept as text, whose names could mean other tables out here.
    if (subqueries(Stream.concat(conditions(), items.stream().map(Item::expr))) > subqueries) {
      throw new NotUnderstood("it reads a subquery or view that has a subquery in an expression");
    }
    // A constant adapts to its surroundings; a column made from it does not.
    return items.stream()
        .map(
            item ->
                item.expr() instanceof Literal literal && !literal.equals(Literal.NULL)
                    ? new Item(new Cast(literal, oracle.typeOf(literal)), item.alias())
                    : item)
        .toList();
  }

  private Stream<Expr> conditions() {
    return new Join(inputs, predicates).conditions();
  }

  private static long subqueries(Stream<Expr> exprs) {
    return exprs.flatMap(expr -> expr.nodes(Subquery.class)).count();
  }

  private static List<Item> renamed(List<Item> items, List<String> names) {
    return IntStream.range(0, items.size())
        .mapToObj(
            i -> i < names.size() ? new Item(items.get(i).expr(), names.get(i)) : items.get(i))
        .toList();
  }

  private static Scope scope(List<List<String>> qualifiers, List<Item> items) {
    return new Scope(
        items.stream()
            .map(item -> new Visible(qualifiers, item.alias(), item.expr(), true))
            .toList());
  }

  private Scope join(Select.Join join, String schema) {
    boolean mirrored = join.kind() == JoinKind.RIGHT;
    Scope kept = from(mirrored ? join.right() : join.left(), schema);
    int firstInput = inputs.size();
    int firstPredicate = predicates.size();
    Scope other = from(mirrored ? join.left() : join.right(), schema);
    Scope left = mirrored ? other : kept;
    Scope right = mirrored ? kept : other;

    List<String> using = join.natural() ? left.namesSharedWith(right) : join.using();
    Scope scope = Scope.joined(left, right, using, kept);
    for (String name : using) {
      predicates.addAll(
          Normalizer.conjuncts(Call.of("=", left.require(name), right.require(name))));
    }
    if (join.on() != null) {
      predicates.addAll(
          Normalizer.conjuncts(new SelectNames(scope, List.of(), oracle).columnsFirst(join.on())));
    }
    if (join.kind() != JoinKind.INNER) {
      // A computed column would have to be NULL where the join finds no row.
      if (inputs.size() != firstInput + 1
          || other.columns().stream().anyMatch(column -> !(column.expr() instanceof Field))) {
        throw new NotUnderstood(
            "the optional side of an outer join is more than one table's columns");
      }
      List<Expr> on = predicates.subList(firstPredicate, predicates.size());
      inputs.set(firstInput, new Input(inputs.get(firstInput).name(), List.copyOf(on)));
      on.clear();
    }
    return scope;
  }
}
