package dev.tarn.ingest.convert;

import dev.tarn.core.error.TarnException;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.DataType.Kind;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonText;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.Spellings;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sees every value of a field, and names a column type that holds them all unchanged. */
public final class ColumnSurvey {
  /** Stands for a decimal whose source fixes no scale. */
  public static final DataType ANY_DECIMAL = DataType.decimal(38, 18);

  private static final int EXACT_DOUBLE_DIGITS = 15;
  private static final int MAX_DIGITS = DataType.MAX_DECIMAL_PRECISION;

  private enum Shape {
    BOOLEAN,
    NUMBER,
    DATE,
    TIME,
    TIMESTAMP,
    INSTANT,
    BYTES,
    TEXT,
    LIST,
    OBJECT
  }

  private final Set<Shape> shapes = EnumSet.noneOf(Shape.class);
  private final PlainNumber plain = new PlainNumber();
  private final TimeText time = new TimeText();
  private @Nullable ColumnSurvey items;
  private @Nullable DataType declared;
  private @Nullable String firstText;
  private @Nullable TarnException ambiguousDate;
  private boolean declarationsClash;
  private boolean sawUndeclared;
  private boolean sawEmptyCell;
  private boolean sawPoint;
  private boolean sawDuration;
  private boolean sawNonFinite;
  private boolean sawUnknownSign;
  private boolean fitsDouble = true;
  private int wholeBits;
  private int wholeDigits;
  private int scale;

  /** The column type for a source's decimal type, which may be beyond what a column can declare. */
  public static DataType decimalType(int precision, int scale) {
    return precision >= 1 && precision <= MAX_DIGITS && scale >= 0 && scale <= precision
        ? DataType.decimal(precision, scale)
        : ANY_DECIMAL;
  }

  /** The column type for a source's list. Anything nested deeper is held as JSON. */
  public static DataType listType(DataType item) {
    return item.kind() == Kind.JSON || item.kind() == Kind.LIST
        ? DataType.JSON
        : DataType.listOf(item);
  }

  public static boolean canWiden(DataType stored) {
    return stored.isWholeNumber() || stored.isFloatingPoint() || stored.kind() == Kind.DECIMAL;
  }

  public void add(InputRecord record, int node, Convention convention, Spellings spellings) {
    NodeKind kind = record.kind(node);
    DataType type = record.declaredType(node);
    if (type != null && !type.equals(declared)) {
      Optional<DataType> both =
          declared == null ? Optional.of(type) : WiderTypes.common(declared, type);
      declarationsClash |= both.isEmpty();
      declared = both.orElse(type);
    }
    sawUnknownSign |= Signs.mayBeUnsigned(record, node, convention);
    if (kind == NodeKind.NULL || kind == NodeKind.UNAVAILABLE) {
      return;
    }
    sawUndeclared |= type == null;
    Shape shape =
        switch (kind) {
          case BOOLEAN -> Shape.BOOLEAN;
          case NUMBER, LONG, DOUBLE, FLOAT -> number(record, node, spellings);
          case DATE -> Shape.DATE;
          case TIME -> {
            sawDuration |= record.number(node) < 0 || record.number(node) > TimeText.MICROS_PER_DAY;
            yield Shape.TIME;
          }
          case TIMESTAMP -> Shape.TIMESTAMP;
          case INSTANT -> Shape.INSTANT;
          case BYTES -> Shape.BYTES;
          case OBJECT -> Shape.OBJECT;
          case ARRAY -> list(record, node, convention, spellings);
          case STRING ->
              type != null || convention == Convention.DOCUMENT
                  ? Shape.TEXT
                  : spelledTime(record, node, null);
          case CELL -> cell(record, node, spellings);
          default -> Shape.TEXT;
        };
    if (shape == Shape.TEXT && firstText == null) {
      firstText = JsonText.shown(record, node);
    }
    if (shape != null) {
      shapes.add(shape);
    }
  }

  /** Notes a field that is only known to have fields of its own. */
  public void addNested() {
    shapes.add(Shape.OBJECT);
    sawUndeclared = true;
  }

  /** Notes a value that is set at a numbered place inside the field. */
  public void addItem(InputRecord record, int node, Convention convention, Spellings spellings) {
    if (items == null) {
      addNested();
    } else {
      items.add(record, node, convention, spellings);
    }
  }

  /** Notes a CSV cell without content. */
  public void addEmptyCell() {
    sawEmptyCell = true;
  }

  /** Whether nothing but nulls of no known type was seen. */
  public boolean isBlank() {
    return shapes.isEmpty() && declared == null;
  }

  /** Whether the field may be MySQL's BIGINT UNSIGNED, for all that the log says. */
  public boolean mayBeUnsigned() {
    return sawUnknownSign && type(false).equals(DataType.BIGINT);
  }

  /** The first value that kept a column of numbers or times from their type, if one did. */
  public Optional<String> firstMisfit() {
    return shapes.size() > 1 && type(false).equals(DataType.STRING)
        ? Optional.ofNullable(firstText)
        : Optional.empty();
  }

  /** The type for a new column. */
  public DataType type(boolean key) {
    if (declared != null && !declarationsClash && !sawUndeclared) {
      if (declared.equals(ANY_DECIMAL)) {
        return decimal(Math.max(scale, Math.min(declared.scale(), MAX_DIGITS - wholeDigits)));
      }
      boolean tooLarge =
          declared.kind() == Kind.DECIMAL && wholeDigits + declared.scale() > MAX_DIGITS;
      return sawDuration || tooLarge ? DataType.STRING : declared;
    }
    if (shapes.contains(Shape.OBJECT) || shapes.contains(Shape.LIST)) {
      ColumnSurvey item = shapes.equals(Set.of(Shape.LIST)) ? items : null;
      return item == null || !item.isOneScalarShape()
          ? DataType.JSON
          : DataType.listOf(item.type(false));
    }
    if (ambiguousDate != null && !shapes.contains(Shape.TEXT) && !shapes.contains(Shape.NUMBER)) {
      throw ambiguousDate;
    }
    if (!shapes.isEmpty() && Set.of(Shape.DATE, Shape.TIMESTAMP).containsAll(shapes)) {
      return shapes.contains(Shape.TIMESTAMP) ? DataType.TIMESTAMP : DataType.DATE;
    }
    if (shapes.size() != 1) {
      return shapes.contains(Shape.BYTES) ? DataType.JSON : DataType.STRING;
    }
    return switch (shapes.iterator().next()) {
      case BOOLEAN -> DataType.BOOLEAN;
      case NUMBER -> numberType(key);
      case TIME -> DataType.TIME;
      case INSTANT -> DataType.TIMESTAMPTZ;
      case BYTES -> DataType.BINARY;
      default -> DataType.STRING;
    };
  }

  /** The type that a stored column must widen to, if it must and can. */
  public Optional<DataType> widening(DataType stored) {
    DataType needed = stored;
    if (declared != null && !declarationsClash && !sawUndeclared && !declared.equals(ANY_DECIMAL)) {
      needed = declared;
    } else if (stored.isWholeNumber() && wholeBits > 0) {
      needed =
          wholeBits < 8
              ? DataType.TINYINT
              : wholeBits < 16
                  ? DataType.SMALLINT
                  : wholeBits < 32 ? DataType.INT : DataType.BIGINT;
    } else if (stored.kind() == Kind.DECIMAL && wholeDigits > 0) {
      needed = DataType.decimal(Math.min(wholeDigits + stored.scale(), MAX_DIGITS), stored.scale());
    }
    return WiderTypes.stored(stored, needed);
  }

  private boolean isOneScalarShape() {
    return shapes.size() == 1 && !shapes.contains(Shape.OBJECT) && !shapes.contains(Shape.LIST);
  }

  private DataType numberType(boolean key) {
    // 17850.0 beside empty cells is how pandas writes whole numbers that have gaps.
    boolean whole = scale == 0 && !sawNonFinite && (!sawPoint || sawEmptyCell || key);
    if (whole && wholeBits < Long.SIZE) {
      return DataType.BIGINT;
    }
    return sawNonFinite || (fitsDouble && !key && !whole) ? DataType.DOUBLE : decimal(scale);
  }

  private DataType decimal(int decimals) {
    return sawNonFinite || wholeDigits + decimals > MAX_DIGITS
        ? DataType.STRING
        : DataType.decimal(MAX_DIGITS, decimals);
  }

  private Shape list(InputRecord record, int node, Convention convention, Spellings spellings) {
    ColumnSurvey survey = items == null ? new ColumnSurvey() : items;
    items = survey;
    for (int item : record.children(node)) {
      survey.add(record, item, convention, spellings);
    }
    return Shape.LIST;
  }

  private @Nullable Shape cell(InputRecord record, int node, Spellings spellings) {
    if (shapes.contains(Shape.TEXT)) {
      return Shape.TEXT;
    }
    if (Texts.meansNull(record, node)) {
      sawEmptyCell = true;
      return null;
    }
    byte[] bytes = record.bytes();
    int start = record.start(node);
    boolean digitFollows =
        record.end(node) > start + 1 && bytes[start + 1] >= '0' && bytes[start + 1] <= '9';
    // Leading zeros and plus signs belong to codes and telephone numbers.
    boolean code = (bytes[start] == '0' || bytes[start] == '+') && digitFollows;
    if (!code && plain.read(record, node, spellings)) {
      return number(record, node, spellings);
    }
    Shape spelled = spelledTime(record, node, spellings);
    if (spelled != Shape.TEXT) {
      return spelled;
    }
    String text = record.text(node).strip();
    if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
      return Shape.BOOLEAN;
    }
    // 12E345 is a part number more often than a quantity.
    return text.matches("(-?0|\\+)\\d[^.,]*|-?0\\d.*|\\d+[eE]\\d+")
        ? Shape.TEXT
        : number(record, node, spellings);
  }

  private @Nullable Shape spelledTime(InputRecord record, int node, @Nullable Spellings spellings) {
    if (shapes.contains(Shape.TEXT)) {
      return Shape.TEXT;
    }
    if (Texts.isZeroDate(record, node)) {
      return null;
    }
    NodeKind kind;
    try {
      kind = time.read(record, node, spellings);
    } catch (TarnException e) {
      // It matters only if the other values are dates too, and not codes like 12-34-56.
      ambiguousDate = ambiguousDate == null ? e : ambiguousDate;
      return Shape.DATE;
    }
    // 1.2.10 is a version more often than a day.
    boolean version =
        time.hadShortYear() && record.text(node).matches("\\d\\.\\d+\\.\\d+|\\d+\\.\\d\\.\\d+");
    if (kind == null || time.wasCut() || version) {
      return Shape.TEXT;
    }
    return switch (kind) {
      case DATE -> Shape.DATE;
      case TIMESTAMP -> Shape.TIMESTAMP;
      case INSTANT -> Shape.INSTANT;
      // 3:10 may be a score or a length of time.
      default -> record.text(node).matches("\\d\\d:\\d\\d:[\\d.]+") ? Shape.TIME : Shape.TEXT;
    };
  }

  private Shape number(InputRecord record, int node, Spellings spellings) {
    if (plain.read(record, node, spellings)
        && Math.abs(plain.unscaled()) < PlainNumber.powerOfTen(EXACT_DOUBLE_DIGITS)) {
      long digits = plain.unscaled();
      int decimals = plain.scale();
      sawPoint |= decimals > 0;
      for (; decimals > 0 && digits % 10 == 0; decimals--) {
        digits /= 10;
      }
      long whole = decimals == 0 ? digits : digits / PlainNumber.powerOfTen(decimals);
      scale = Math.max(scale, decimals);
      wholeBits = Math.max(wholeBits, Long.SIZE - Long.numberOfLeadingZeros(whole ^ (whole >> 63)));
      while (wholeDigits < EXACT_DOUBLE_DIGITS
          && Math.abs(whole) >= PlainNumber.powerOfTen(wholeDigits)) {
        wholeDigits++;
      }
      return Shape.NUMBER;
    }
    BigDecimal value = Numbers.exactOrNull(record, node, spellings);
    if (value == null) {
      boolean special = NumberText.parseSpecial(JsonText.plain(record, node)) != null;
      sawNonFinite |= special;
      return special ? Shape.NUMBER : Shape.TEXT;
    }
    double nearest = Double.parseDouble(value.toString());
    if (Double.isInfinite(nearest) || (nearest == 0 && value.signum() != 0)) {
      return Shape.TEXT;
    }
    BigDecimal bare = value.stripTrailingZeros();
    sawPoint |= value.scale() != 0 || record.kind(node) == NodeKind.DOUBLE;
    scale = Math.max(scale, bare.scale());
    wholeDigits = Math.max(wholeDigits, bare.precision() - bare.scale());
    wholeBits = Math.max(wholeBits, bare.toBigInteger().bitLength());
    fitsDouble &=
        new BigDecimal(nearest).round(new MathContext(bare.precision())).compareTo(bare) == 0
            && (bare.precision() <= 17);
    return Shape.NUMBER;
  }
}
