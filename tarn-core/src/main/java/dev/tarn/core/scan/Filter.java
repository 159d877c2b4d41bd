package dev.tarn.core.scan;

import dev.tarn.core.table.Column;
import dev.tarn.core.type.Values;
import java.util.List;

/**
 * A condition that a store may use to leave out files. It is only a hint: whoever reads the scan
 * still filters the rows. Values are in the form that {@link Values} describes, of the column's
 * type, and compare as {@link Values#compare} does.
 */
public sealed interface Filter {
  Filter ALL = new And(List.of());
  Filter NONE = new Or(List.of());

  record And(List<Filter> terms) implements Filter {}

  record Or(List<Filter> terms) implements Filter {}

  record Compare(Column column, Comparison comparison, Object value) implements Filter {}

  record In(Column column, List<Object> values) implements Filter {}

  record IsNull(Column column) implements Filter {}

  record IsNotNull(Column column) implements Filter {}

  /** How a column stands to a value. */
  enum Comparison {
    EQUAL,
    NOT_EQUAL,
    LESS,
    LESS_OR_EQUAL,
    GREATER,
    GREATER_OR_EQUAL
  }
}
