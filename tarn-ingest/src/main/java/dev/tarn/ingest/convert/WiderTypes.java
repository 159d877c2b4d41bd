package dev.tarn.ingest.convert;

import dev.tarn.core.table.Widening;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.DataType.Kind;
import java.util.Optional;

/** Which types hold the values of which. */
final class WiderTypes {

  private WiderTypes() {}

  /** A type that holds every value of two others. */
  static Optional<DataType> common(DataType left, DataType right) {
    if (left.isWholeNumber() && right.isWholeNumber()) {
      return Optional.of(Widening.allows(left, right) ? right : left);
    }
    if (left.isFloatingPoint() && right.isFloatingPoint()) {
      return Optional.of(left.kind() == Kind.DOUBLE ? left : right);
    }
    if (left.kind() != right.kind() || left.kind() == Kind.LIST) {
      return Optional.empty();
    }
    if (left.kind() != Kind.DECIMAL) {
      return Optional.of(left.precision() < right.precision() ? right : left);
    }
    int scale = Math.max(left.scale(), right.scale());
    int whole = Math.max(left.precision() - left.scale(), right.precision() - right.scale());
    return Optional.of(
        DataType.decimal(Math.min(whole + scale, DataType.MAX_DECIMAL_PRECISION), scale));
  }

  /** What a stored column can become to hold another type, without a rewrite of its files. */
  static Optional<DataType> stored(DataType stored, DataType needed) {
    return common(stored, needed)
        .filter(
            wider ->
                ColumnSurvey.canWiden(stored)
                    && !wider.equals(stored)
                    && Widening.allows(stored, wider));
  }
}
