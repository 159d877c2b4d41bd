package dev.tarn.engine.block;

import dev.tarn.core.table.Names;
import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Aggregate;
import dev.tarn.duckdb.syntax.Expr.Call;
import dev.tarn.duckdb.syntax.Expr.Form;
import dev.tarn.duckdb.syntax.Expr.Literal;
import dev.tarn.duckdb.syntax.Expr.Name;
import dev.tarn.duckdb.syntax.Expr.Star;
import dev.tarn.duckdb.syntax.Expr.Subquery;
import dev.tarn.duckdb.syntax.Expr.Window;
import dev.tarn.duckdb.syntax.Functions;
import dev.tarn.duckdb.syntax.NotUnderstood;
import dev.tarn.duckdb.syntax.Select.Item;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Resolves the names in one SELECT's clauses by DuckDB's rules, and refuses where they are murky.
 */
final class SelectNames {
  private static final Pattern EXACT_NUMBERS =
      Pattern.compile("(TINY|SMALL|BIG)INT|INTEGER|DECIMAL\\(1?\\d,\\d+\\)");
  private static final Pattern LOCAL_TIMES = Pattern.compile("DATE|TIMESTAMP");

  private final Scope scope;
  private final Oracle oracle;
  private final List<Item> items = new ArrayList<>();
  private final List<Item> aliased = new ArrayList<>();

  SelectNames(Scope scope, List<Item> written, Oracle oracle) {
    this.scope = scope;
    this.oracle = oracle;
    for (Item item : written) {
      if (item.expr() instanceof Star star) {
        scope.expand(star).forEach(column -> items.add(new Item(column.expr(), column.name())));
      } else if (item.alias().isEmpty()) {
        String implied =
            item.expr() instanceof Name name ? name.path().get(name.path().size() - 1) : "";
        items.add(new Item(columnsFirst(item.expr()), implied));
      } else {
        Item resolved = new Item(columnsFirst(item.expr()), item.alias());
        items.add(resolved);
        aliased.add(resolved);
      }
    }
  }

  /** The select list with stars expanded. An item that no name can reach has an empty alias. */
  List<Item> items() {
    return items;
  }

  /** For ON, WHERE, the select list and aggregates' arguments: a column hides an alias. */
  Expr columnsFirst(Expr expr) {
    return resolve(expr, (column, alias) -> column);
  }

  /** For an entry of GROUP BY, which may be a position. */
  Expr grouping(Expr expr) {
    Expr positioned = byPosition(expr);
    return positioned == null ? columnsFirst(expr) : positioned;
  }

  /** For HAVING and QUALIFY, and inside ORDER BY's expressions. */
  Expr afterGrouping(Expr expr, List<Expr> groups) {
    return resolve(
        expr,
        (column, alias) -> {
          // The query is valid, so a column that no group holds cannot be what it means.
          if (alias.contains(Aggregate.class)
              && groups.stream().flatMap(Expr::nodes).noneMatch(column::equals)) {
            return alias;
          }
          throw new NotUnderstood(Wording.of(column) + " is both a column and an alias");
        });
  }

  /** For an entry of ORDER BY or DISTINCT ON, where a lone name is first an alias. */
  Expr sorting(Expr expr, List<Expr> groups) {
    Expr chosen = byPosition(expr);
    if (chosen == null && expr instanceof Name name) {
      chosen = find(items, name);
    }
    return chosen == null ? afterGrouping(expr, groups) : chosen;
  }

  private @Nullable Expr byPosition(Expr expr) {
    if (!(expr instanceof Literal literal) || literal.kind() != Literal.Kind.INTEGER) {
      return null;
    }
    return IntStream.range(0, items.size())
        .filter(i -> literal.text().equals(Integer.toString(i + 1)))
        .mapToObj(i -> items.get(i).expr())
        .findAny()
        .orElseThrow(() -> new NotUnderstood("there is no column at position " + literal.text()));
  }

  private Expr resolve(Expr expr, BinaryOperator<Expr> columnOrAlias) {
    if (expr instanceof Aggregate) {
      return expr.mapChildren(this::columnsFirst);
    }
    if (expr instanceof Star) {
      throw new NotUnderstood("it has a star inside an expression");
    }
    if (expr instanceof Subquery subquery && !oracle.standsAlone(subquery)) {
      throw new NotUnderstood("it has a correlated subquery");
    }
    if (!(expr instanceof Name name)) {
      Expr resolved = expr.mapChildren(child -> resolve(child, columnOrAlias));
      return resolved instanceof Call call && call.name().equals("BETWEEN") && comparesAlike(call)
          ? Call.of(
              "AND",
              Call.of(">=", call.child(0), call.child(1)),
              Call.of("<=", call.child(0), call.child(2)))
          : resolved;
    }
    Expr column = scope.find(name.path());
    Expr alias = find(aliased, name);
    if (column != null) {
      return alias == null || alias.equals(column) ? column : columnOrAlias.apply(column, alias);
    }
    if (alias != null) {
      if (scope.hasTable(name.path().get(0))) {
        throw new NotUnderstood(name.path().get(0) + " is both a table and an alias");
      }
      return alias;
    }
    if (name.path().size() == 1 && Functions.isKeyword(name.path().get(0))) {
      return Form.verbatim(Names.fold(name.path().get(0)));
    }
    throw Scope.unknown(name.path());
  }

  /** BETWEEN brings all three operands to one type, which two comparisons might not. */
  private boolean comparesAlike(Call between) {
    if (Stream.of(Aggregate.class, Window.class, Subquery.class).anyMatch(between::contains)) {
      return false;
    }
    List<String> types =
        between.children().stream()
            .map(
                operand ->
                    operand instanceof Literal text && text.kind() == Literal.Kind.STRING
                        ? between.child(0)
                        : operand)
            .map(oracle::typeOf)
            .distinct()
            .toList();
    boolean hasText =
        between.children().stream()
            .anyMatch(
                operand -> operand instanceof Literal text && text.kind() == Literal.Kind.STRING);
    boolean widensToInput =
        types.get(0).startsWith("TIMESTAMP")
            && types.stream().skip(1).allMatch(LOCAL_TIMES.asMatchPredicate());
    return types.size() == 1
        || widensToInput
        || (!hasText && types.stream().allMatch(EXACT_NUMBERS.asMatchPredicate()))
        || (!hasText && types.stream().allMatch(LOCAL_TIMES.asMatchPredicate()));
  }

  private static @Nullable Expr find(List<Item> candidates, Name name) {
    if (name.path().size() != 1) {
      return null;
    }
    List<Expr> found =
        candidates.stream()
            .filter(item -> Names.same(item.alias(), name.path().get(0)))
            .map(Item::expr)
            .distinct()
            .toList();
    if (found.size() > 1) {
      throw new NotUnderstood("the name " + name.path().get(0) + " is ambiguous");
    }
    return found.isEmpty() ? null : found.get(0);
  }
}
