package dev.tarn.engine.statement;

import java.util.Iterator;
import java.util.List;

/** Where an {@code INSERT} gets its rows. */
public sealed interface RowSource {
  record FromQuery(String sql) implements RowSource {}

  /** A bare {@code VALUES} list. {@code DEFAULT VALUES} is one row without cells. */
  record FromValues(List<List<Cell>> rows) implements RowSource {}

  /** Rows of constants, as SQL, that are read as they are written: there may be any number. */
  record Streamed(Iterator<List<String>> rows) implements RowSource {}

  record Cell(CellKind kind, String sql) {}

  /** How much is known about a cell without evaluating it. */
  enum CellKind {
    DEFAULT,
    NULL,
    NUMBER,
    STRING,
    EXPRESSION
  }
}
