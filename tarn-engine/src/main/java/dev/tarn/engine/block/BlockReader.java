package dev.tarn.engine.block;

import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Aggregate;
import dev.tarn.duckdb.syntax.Expr.Field;
import dev.tarn.duckdb.syntax.Expr.Literal;
import dev.tarn.duckdb.syntax.Expr.Name;
import dev.tarn.duckdb.syntax.Expr.Star;
import dev.tarn.duckdb.syntax.Expr.Window;
import dev.tarn.duckdb.syntax.NotUnderstood;
import dev.tarn.duckdb.syntax.Select;
import dev.tarn.duckdb.syntax.Select.Item;
import dev.tarn.duckdb.syntax.Select.Order;
import dev.tarn.duckdb.syntax.SqlParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Brings a valid SELECT into the form of a {@link Block}, or throws {@link NotUnderstood}. */
public final class BlockReader {
  private final Select select;
  private final SelectNames names;
  private final List<Expr> items;
  private final List<Expr> groups = new ArrayList<>();
  private List<List<Integer>> groupingSets = List.of();

  private BlockReader(Select select, SelectNames names) {
    this.select = select;
    this.names = names;
    this.items = names.items().stream().map(Item::expr).toList();
  }

  public static Block read(
      Select select, String schema, BlockCatalog catalog, SqlParser parser, Oracle oracle) {
    JoinReader rows = new JoinReader(catalog, parser, oracle);
    SelectNames names = rows.read(select, schema);
    return new BlockReader(select, names).read(rows.join());
  }

  private Block read(Join join) {
    readGrouping();
    Expr having = select.having() == null ? null : names.afterGrouping(select.having(), groups);
    Expr qualify = select.qualify() == null ? null : names.afterGrouping(select.qualify(), groups);
    List<Order> order = readOrder();
    List<Expr> distinctOn =
        select.distinctOn() == null
            ? null
            : select.distinctOn().stream().map(expr -> names.sorting(expr, groups)).toList();
    if (distinctOn != null && distinctOn.stream().anyMatch(Literal.class::isInstance)) {
      throw new NotUnderstood("it has DISTINCT ON a constant");
    }

    List<Expr> shown = Stream.concat(items.stream(), order.stream().map(Order::expr)).toList();
    if (groupingSets.isEmpty()) {
      if (having != null || shown.stream().anyMatch(expr -> expr.contains(Aggregate.class))) {
        groupingSets = List.of(List.of());
      } else {
        readRowValues(shown, qualify, distinctOn);
        distinctOn = null;
      }
    }
    return new Block(
            join,
            List.copyOf(groups),
            groupingSets,
            items.stream().map(this::overGroups).toList(),
            having == null ? null : overGroups(having),
            qualify == null ? null : overGroups(qualify),
            distinctOn == null ? null : distinctOn.stream().map(this::overGroups).toList(),
            order.stream().map(key -> new Order(overGroups(key.expr()), key.direction())).toList(),
            constant(select.limit()),
            constant(select.offset()))
        .over(join, Normalizer::normalize);
  }

  private void readGrouping() {
    if (select.groupByAll()) {
      items.stream()
          .filter(item -> item.contains(Field.class) && !item.contains(Aggregate.class))
          .distinct()
          .forEach(groups::add);
      groupingSets = List.of(allGroups());
      // DuckDB groups by a subquery's column even if it is a constant, but not by one written here.
      long constants =
          items.stream()
              .filter(item -> !item.contains(Field.class) && !item.contains(Aggregate.class))
              .count();
      if (constants == items.size()
          || constants
              > select.items().stream().filter(item -> item.expr() instanceof Literal).count()) {
        throw new NotUnderstood("it has GROUP BY ALL and a computed constant");
      }
    } else {
      select.groups().forEach(expr -> groups.add(names.grouping(expr)));
      groupingSets = select.groupingSets();
    }
    boolean unclear =
        groupingSets.size() > 1
            && (Set.copyOf(groups).size() < groups.size()
                || groups.stream()
                    .anyMatch(
                        group ->
                            !group.contains(Field.class)
                                || group.nodes().skip(1).anyMatch(groups::contains)));
    if (unclear || groups.stream().anyMatch(group -> group.contains(Window.class))) {
      throw new NotUnderstood(
          "it groups by a window, or its grouping sets hold a constant or overlap");
    }
  }

  // DISTINCT is grouping by every column.
  private void readRowValues(
      List<Expr> shown, @Nullable Expr qualify, @Nullable List<Expr> distinctOn) {
    if (qualify != null || shown.stream().anyMatch(expr -> expr.contains(Window.class))) {
      throw new NotUnderstood("it has a window function over ungrouped rows");
    }
    shown.stream().filter(expr -> expr.contains(Field.class)).distinct().forEach(groups::add);
    if (distinctOn != null) {
      if (!distinctOn.isEmpty() || groups.isEmpty() || !items.containsAll(groups)) {
        throw new NotUnderstood("its DISTINCT picks one of several rows");
      }
      groupingSets = List.of(allGroups());
    }
  }

  private List<Integer> allGroups() {
    return IntStream.range(0, groups.size()).boxed().toList();
  }

  // A constant orders nothing, and a number would be read back as a position.
  private List<Order> readOrder() {
    return select.order().stream()
        .flatMap(
            key ->
                (key.expr() instanceof Star
                        ? items.stream()
                        : Stream.of(names.sorting(key.expr(), groups)))
                    .filter(expr -> !(expr instanceof Literal))
                    .map(expr -> new Order(expr, key.direction())))
        .toList();
  }

  // Before normalizing, so that just the expressions match that DuckDB itself would match.
  private Expr overGroups(Expr expr) {
    if (expr instanceof Aggregate || expr instanceof Literal) {
      return expr;
    }
    if (groups.contains(expr)) {
      return Block.group(groups.indexOf(expr));
    }
    if (expr instanceof Field field) {
      throw new NotUnderstood(field.name() + " is used outside its groups");
    }
    return expr.mapChildren(this::overGroups);
  }

  private @Nullable Expr constant(@Nullable Expr expr) {
    if (expr != null && expr.contains(Name.class)) {
      throw new NotUnderstood("its LIMIT is not a constant");
    }
    return expr == null ? null : names.columnsFirst(expr);
  }
}
