package dev.tarn.ingest.convert;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.type.DataType;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.option.Sign;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.Notices;
import dev.tarn.ingest.record.RecordException;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * Debezium writes MySQL's BIGINT UNSIGNED as a signed number, so that its upper half comes out
 * negative. The event shows this only if the connector propagates the source's types.
 */
final class Signs {
  private static final DataType UNSIGNED_BIGINT = DataType.decimal(20, 0);

  private final String column;
  private final DataType type;
  private final @Nullable Sign given;
  private final boolean base64Decimals;
  private final Notices notices;
  private boolean guessed;

  Signs(String column, DataType type, IngestOptions options, Notices notices) {
    this.column = column;
    this.type = type;
    this.given = options.sign(column).orElse(null);
    this.base64Decimals = options.decimalMode() == IngestOptions.DecimalMode.PRECISE;
    this.notices = notices;
  }

  /** Whether a node is a whole number of 64 bits, or of a size that the event does not give. */
  static boolean mayBeUnsigned(InputRecord record, int node, Convention convention) {
    DataType declared = record.declaredType(node);
    return convention == Convention.DEBEZIUM_MYSQL
        && (declared == null
            ? record.kind(node) == NodeKind.NUMBER
            : declared.equals(DataType.BIGINT));
  }

  void distrustColumn() {
    guessed = true;
  }

  /** Gives a negative number its true value, or fails if nothing tells what that is. */
  void settle(InputRecord record, int node, Convention convention) {
    if (given == Sign.SIGNED
        || record.kind(node) != NodeKind.NUMBER
        || record.bytes()[record.start(node)] != '-'
        || !mayBeUnsigned(record, node, convention)
        || !record.text(node).matches("-\\d{1,19}")) {
      return;
    }
    BigInteger value = new BigInteger(record.text(node));
    if (value.signum() == 0 || value.bitLength() >= Long.SIZE) {
      return;
    }
    String unsigned = Long.toUnsignedString(value.longValue());
    boolean madeForIt =
        type.equals(UNSIGNED_BIGINT) && (base64Decimals || record.declaredType(node) != null);
    if (given == Sign.UNSIGNED || madeForIt) {
      record.setText(node, NodeKind.NUMBER, unsigned);
    } else if (guessed) {
      throw new RecordException(
          ErrorCode.VALUE_UNAVAILABLE,
          "the log has lost its sign, and if MySQL has it as BIGINT UNSIGNED it is %s: add --bigint"
              + " %s=signed, or drop the table and create it with --bigint %s=unsigned",
          unsigned,
          column,
          column);
    } else if (type.kind() == DataType.Kind.BIGINT) {
      notices.count(
          "Negative values of "
              + column
              + ", which needs to be DECIMAL(20,0) if MySQL has it as BIGINT UNSIGNED");
    }
  }
}
