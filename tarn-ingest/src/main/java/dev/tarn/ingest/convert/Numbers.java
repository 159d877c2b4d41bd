package dev.tarn.ingest.convert;

import dev.tarn.core.type.DataType;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonText;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.RecordException;
import dev.tarn.ingest.record.Spellings;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.apache.arrow.vector.DecimalVector;
import org.jspecify.annotations.Nullable;

/** Converts nodes to numbers. What does not fit is an error, never rounded or wrapped. */
final class Numbers {
  private static final long EXACT_IN_DOUBLE = 1L << 53;
  private static final int MAX_EXPONENT = 1000;

  private final PlainNumber plain = new PlainNumber();

  long whole(InputRecord record, int node, Spellings spellings) {
    if (plain.read(record, node, spellings) && plain.scale() == 0) {
      return plain.unscaled();
    }
    BigDecimal value = exact(record, node, spellings).stripTrailingZeros();
    if (value.scale() > 0) {
      throw RecordException.invalid("it is not a whole number");
    }
    if (value.toBigInteger().bitLength() >= Long.SIZE) {
      throw tooLarge();
    }
    return value.longValue();
  }

  double floatingPoint(InputRecord record, int node, Spellings spellings, DataType type) {
    boolean single = type.kind() == DataType.Kind.FLOAT;
    if (!single
        && plain.read(record, node, spellings)
        && Math.abs(plain.unscaled()) < EXACT_IN_DOUBLE) {
      // Both operands are exact, so the quotient is the nearest double.
      double value = (double) plain.unscaled() / (double) PlainNumber.powerOfTen(plain.scale());
      return value == 0 ? zero(record, node) : value;
    }
    NodeKind kind = record.kind(node);
    if (kind == NodeKind.FLOAT) {
      return Float.intBitsToFloat((int) record.number(node));
    }
    if (kind == NodeKind.DOUBLE) {
      double value = Double.longBitsToDouble(record.number(node));
      if (!single || !Double.isFinite(value) || value == 0) {
        return value;
      }
    }
    Double special = kind.isText() ? NumberText.parseSpecial(record.text(node)) : null;
    if (special != null) {
      return special;
    }
    BigDecimal exact = exact(record, node, spellings);
    double value =
        single ? Float.parseFloat(exact.toString()) : Double.parseDouble(exact.toString());
    if (Double.isInfinite(value) || (value == 0 && exact.signum() != 0)) {
      throw RecordException.outOfRange("it is outside the type's range: widen the column");
    }
    // A fraction is rounded by its nature, but a whole number is a count or an identifier.
    if (exact.scale() == 0
        && exact.compareTo(new BigDecimal(value)) != 0
        && exact.compareTo(new BigDecimal(single ? "" + (float) value : "" + value)) != 0) {
      throw RecordException.outOfRange("it would lose digits: use a BIGINT or DECIMAL column");
    }
    return value == 0 ? zero(record, node) : value;
  }

  void writeDecimal(
      InputRecord record, int node, Spellings spellings, DecimalVector vector, int row) {
    int missing = plain.read(record, node, spellings) ? vector.getScale() - plain.scale() : -1;
    int room = Math.min(vector.getPrecision(), PlainNumber.MAX_DIGITS) - missing;
    if (missing >= 0 && room > 0 && Math.abs(plain.unscaled()) < PlainNumber.powerOfTen(room)) {
      vector.setSafe(row, plain.unscaled() * PlainNumber.powerOfTen(missing));
    } else {
      writeDecimal(exact(record, node, spellings), vector, row);
    }
  }

  static void writeDecimal(BigDecimal value, DecimalVector vector, int row) {
    if (value.stripTrailingZeros().scale() > vector.getScale()) {
      throw RecordException.outOfRange(
          "it has more than %d decimals: round it, or use a column with more", vector.getScale());
    }
    BigDecimal scaled = value.setScale(vector.getScale(), RoundingMode.UNNECESSARY);
    if (scaled.precision() > vector.getPrecision()) {
      throw tooLarge();
    }
    vector.setSafe(row, scaled);
  }

  static BigDecimal exact(InputRecord record, int node, Spellings spellings) {
    BigDecimal value = exactOrNull(record, node, spellings);
    if (value == null) {
      throw RecordException.invalid("it is not a number");
    }
    if (Math.abs((long) value.scale()) > MAX_EXPONENT) {
      throw tooLarge();
    }
    return value;
  }

  static @Nullable BigDecimal exactOrNull(InputRecord record, int node, Spellings spellings) {
    try {
      return switch (record.kind(node)) {
        case LONG, BOOLEAN -> BigDecimal.valueOf(record.number(node));
        case NUMBER, DOUBLE, FLOAT -> new BigDecimal(JsonText.plain(record, node));
        case STRING, CELL -> NumberText.parse(record, node, spellings);
        default -> null;
      };
    } catch (NumberFormatException notFinite) {
      return null;
    }
  }

  static RecordException tooLarge() {
    return RecordException.outOfRange("it is too large: widen the column");
  }

  private static double zero(InputRecord record, int node) {
    boolean spelled = record.kind(node) == NodeKind.NUMBER || record.kind(node).isText();
    return spelled && record.bytes()[record.start(node)] == '-' ? -0.0 : 0.0;
  }
}
