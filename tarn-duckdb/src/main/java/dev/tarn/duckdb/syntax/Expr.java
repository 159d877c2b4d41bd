package dev.tarn.duckdb.syntax;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An expression. Two are equal when they have the same structure. */
public sealed interface Expr {
  default List<Expr> children() {
    return List.of();
  }

  default Expr withChildren(List<Expr> children) {
    return this;
  }

  default String sql() {
    return ExprPrinter.print(this);
  }

  default Expr mapChildren(UnaryOperator<Expr> change) {
    return children().isEmpty() ? this : withChildren(children().stream().map(change).toList());
  }

  /** Changes each node, its children first. */
  default Expr transform(UnaryOperator<Expr> change) {
    return change.apply(mapChildren(child -> child.transform(change)));
  }

  /** This node and all below it. */
  default Stream<Expr> nodes() {
    return Stream.concat(Stream.of(this), children().stream().flatMap(Expr::nodes));
  }

  default <T extends Expr> Stream<T> nodes(Class<T> kind) {
    return nodes().filter(kind::isInstance).map(kind::cast);
  }

  default boolean contains(Class<? extends Expr> kind) {
    return kind.isInstance(this) || children().stream().anyMatch(child -> child.contains(kind));
  }

  /** A name as it was written, before it is resolved. */
  record Name(List<String> path) implements Expr {}

  /** A column of a block's n-th source, which SQL calls {@code tn}. */
  record Field(int source, String name, String type) implements Expr {
    public static String alias(int source) {
      return "t" + source;
    }
  }

  /** {@code *} or {@code table.*}. */
  record Star(String table, List<String> excluded) implements Expr {}

  /** A constant. The text of a string has no quotes. */
  record Literal(Kind kind, String text) implements Expr {
    public static final Literal NULL = new Literal(Kind.NULL, "NULL");
    public static final Literal ONE = of(1);

    public static Literal of(long number) {
      return new Literal(Kind.INTEGER, Long.toString(number));
    }

    public static Literal of(String text) {
      return new Literal(Kind.STRING, text);
    }

    /** The sort of token that a constant was. */
    public enum Kind {
      INTEGER,
      NUMERIC,
      STRING,
      BOOLEAN,
      NULL
    }
  }

  /**
   * A function, named in lower case, or an operator: a symbol, or upper-case words. {@code CASE}
   * has a condition and a result for each branch, then the result for none.
   */
  record Call(String name, List<Expr> children) implements Expr {
    public static Call of(String name, Expr... children) {
      return new Call(name, List.of(children));
    }

    public Expr child(int index) {
      return children.get(index);
    }

    @Override
    public Expr withChildren(List<Expr> children) {
      return new Call(name, children);
    }
  }

  /** A cast to a type, spelled as results report it. */
  record Cast(Expr operand, String type) implements Expr {
    @Override
    public List<Expr> children() {
      return List.of(operand);
    }

    @Override
    public Expr withChildren(List<Expr> children) {
      return new Cast(children.get(0), type);
    }
  }

  /** An aggregate of one argument. {@code count(*)} counts {@link Literal#ONE}. */
  record Aggregate(String name, boolean distinct, Expr argument, @Nullable Expr filter)
      implements Expr {
    @Override
    public List<Expr> children() {
      return filter == null ? List.of(argument) : List.of(argument, filter);
    }

    @Override
    public Expr withChildren(List<Expr> children) {
      return new Aggregate(
          name, distinct, children.get(0), filter == null ? null : children.get(1));
    }
  }

  /** Any other scalar expression: the pieces of its SQL, with a child between each two. */
  record Form(List<String> pieces, List<Expr> children) implements Expr {
    /** SQL that is not looked into. */
    public static Form verbatim(String sql) {
      return new Form(List.of(sql), List.of());
    }

    @Override
    public Expr withChildren(List<Expr> children) {
      return new Form(pieces, children);
    }
  }

  /** A window function with its OVER clause. */
  record Window(Form form) implements Expr {
    @Override
    public List<Expr> children() {
      return form.children();
    }

    @Override
    public Expr withChildren(List<Expr> children) {
      return new Window(new Form(form.pieces(), children));
    }
  }

  /** A query that names no CTE from outside itself. It may still be correlated. */
  record Subquery(String query) implements Expr {}
}
