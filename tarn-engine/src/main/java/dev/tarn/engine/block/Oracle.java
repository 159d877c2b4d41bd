package dev.tarn.engine.block;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import dev.tarn.duckdb.DuckErrors;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.syntax.Expr;
import dev.tarn.duckdb.syntax.Expr.Cast;
import dev.tarn.duckdb.syntax.Expr.Field;
import dev.tarn.duckdb.syntax.Expr.Subquery;
import dev.tarn.duckdb.syntax.NotUnderstood;
import dev.tarn.engine.relation.DuckSession;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Asks DuckDB about expressions, so that Tarn holds no second copy of its typing rules. */
public final class Oracle {
  private static final int CACHED_TYPES = 10_000;

  private final DuckSession duck;
  private final Map<Expr, String> types = new HashMap<>();

  public Oracle(DuckSession duck) {
    this.duck = duck;
  }

  /** Whether local time is UTC, where every hour and day starts exactly once. */
  public boolean inUtc() {
    return ZoneId.of(duck.timeZone(), ZoneId.SHORT_IDS).normalized().equals(ZoneOffset.UTC);
  }

  /** The type of an expression over fields. */
  public String typeOf(Expr expr) {
    if (expr instanceof Field field) {
      return field.type();
    }
    if (expr instanceof Cast cast) {
      return cast.type();
    }
    if (types.size() > CACHED_TYPES) {
      types.clear();
    }
    return types.computeIfAbsent(expr, this::findType);
  }

  /** The value of an expression without fields; null if it is NULL or cannot be computed. */
  public @Nullable Object evaluate(Expr constant) {
    if (constant.contains(Subquery.class)) {
      return null;
    }
    try {
      return duck.planner().connection().value("SELECT " + constant.sql());
    } catch (TarnException invalid) {
      return null;
    }
  }

  /**
   * The result of a query on the planner's names. Throws {@link NotUnderstood} if it is not valid.
   */
  public List<ResultColumn> describe(String sql) {
    try {
      return duck.planner().describe(sql);
    } catch (TarnException e) {
      throw new NotUnderstood(
          "a part of it is not valid by itself: " + DuckErrors.withoutExcerpt(e).getMessage());
    }
  }

  /** Whether a subquery can do without the query around it. */
  boolean standsAlone(Subquery subquery) {
    try {
      duck.planner().describe(subquery.query());
      return true;
    } catch (TarnException correlated) {
      return false;
    }
  }

  private String findType(Expr expr) {
    // Columns, not NULL constants: DuckDB folds a function of those into an untyped NULL.
    Map<Integer, StringJoiner> sources = new TreeMap<>();
    expr.nodes(Field.class)
        .distinct()
        .forEach(
            field ->
                sources
                    .computeIfAbsent(
                        field.source(),
                        source -> new StringJoiner(", ", "(SELECT ", ") " + Field.alias(source)))
                    .add("NULL::" + field.type() + " AS " + Names.quote(field.name())));
    String from = sources.values().stream().map(StringJoiner::toString).collect(joining(", "));
    try {
      return duck.planner()
          .connection()
          .describe("SELECT " + expr.sql() + (from.isEmpty() ? "" : " FROM " + from))
          .get(0)
          .type();
    } catch (TarnException e) {
      throw new NotUnderstood("the type of " + Wording.of(expr) + " is not known");
    }
  }
}
