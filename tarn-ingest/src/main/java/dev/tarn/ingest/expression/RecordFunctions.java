package dev.tarn.ingest.expression;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.type.DataType;
import dev.tarn.ingest.changelog.Change;
import dev.tarn.ingest.record.FieldPath;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonText;
import dev.tarn.ingest.record.Name;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code record:} functions. They are public because the expression library calls them. */
public final class RecordFunctions {
  /** The library only calls static methods, so the record comes beside the call. */
  static final ThreadLocal<Change> CURRENT = new ThreadLocal<>();

  private static final Pattern FRACTION = Pattern.compile("-?\\d{1,20}\\.\\d{1,20}");
  private static final int MAX_PATHS = 1000;
  private static final Map<String, FieldPath> PATHS = new ConcurrentHashMap<>();

  private RecordFunctions() {}

  public static @Nullable Object value(String path) {
    return boxed(record(), find(path));
  }

  public static @Nullable Object valueOrDefault(String path, @Nullable Object otherwise) {
    Object value = value(path);
    return value == null ? otherwise : value;
  }

  public static boolean exists(String path) {
    return find(path) != InputRecord.NONE;
  }

  public static @Nullable String attribute(String name) {
    return JsonText.plainOrNull(record(), record().attribute(Name.of(name)));
  }

  public static String attributeOrDefault(String name, String otherwise) {
    return Objects.requireNonNullElse(attribute(name), otherwise);
  }

  public static @Nullable String eventType() {
    return attribute("sdc.event.type");
  }

  public static @Nullable String id() {
    return sdcHeader("sourceId");
  }

  public static @Nullable String errorCode() {
    return sdcHeader("errorCode");
  }

  public static @Nullable String fieldAttribute(String path, String name) {
    InputRecord record = record();
    int field = sdcField(record, record.field(0, "value"), FieldPath.parse(path));
    return JsonText.plainOrNull(record, record.field(record.field(field, "attributes"), name));
  }

  public static String fieldAttributeOrDefault(String path, String name, String otherwise) {
    return Objects.requireNonNullElse(fieldAttribute(path, name), otherwise);
  }

  /** The field's type, by StreamSets' name for it. */
  public static @Nullable String type(String path) {
    int node = find(path);
    if (node == InputRecord.NONE) {
      return null;
    }
    DataType declared = record().declaredType(node);
    return switch (record().kind(node)) {
      case OBJECT -> "MAP";
      case ARRAY -> "LIST";
      case NULL, UNAVAILABLE, STRING, CELL -> "STRING";
      case CHARACTER -> "CHAR";
      case BYTES -> "BYTE_ARRAY";
      case TIMESTAMP -> "DATETIME";
      case INSTANT -> "ZONED_DATETIME";
      case BOOLEAN, DOUBLE, FLOAT, DATE, TIME -> record().kind(node).name();
      case NUMBER, LONG ->
          switch (declared == null ? DataType.Kind.BIGINT : declared.kind()) {
            case TINYINT -> "BYTE";
            case SMALLINT -> "SHORT";
            case INT -> "INTEGER";
            case DECIMAL -> "DECIMAL";
            default -> boxed(record(), node) instanceof Long ? "LONG" : "DECIMAL";
          };
    };
  }

  private static InputRecord record() {
    return requireNonNull(CURRENT.get()).record();
  }

  /** An SDC record as it was read is still the first node. */
  private static @Nullable String sdcHeader(String name) {
    return JsonText.plainOrNull(record(), record().field(record().field(0, "header"), name));
  }

  private static int sdcField(InputRecord record, int field, FieldPath path) {
    String own = JsonText.plainOrNull(record, record.field(field, "sqpath"));
    if (own != null && FieldPath.parse(own).toString().equals(path.toString())) {
      return field;
    }
    return Arrays.stream(record.children(record.field(field, "value")))
        .map(child -> sdcField(record, child, path))
        .filter(found -> found != InputRecord.NONE)
        .findFirst()
        .orElse(InputRecord.NONE);
  }

  private static int find(String path) {
    if (PATHS.size() > MAX_PATHS) {
      PATHS.clear();
    }
    return requireNonNull(CURRENT.get()).find(PATHS.computeIfAbsent(path, FieldPath::parse));
  }

  private static @Nullable Object boxed(InputRecord record, int node) {
    if (node == InputRecord.NONE) {
      return null;
    }
    return switch (record.kind(node)) {
      case NULL, UNAVAILABLE -> null;
      case STRING, CHARACTER, BYTES, TIME -> JsonText.plain(record, node);
      // Compared with a whole number, text is read as one, which 2.5 is not.
      case CELL ->
          FRACTION.matcher(record.text(node)).matches()
              ? number(record.text(node))
              : record.text(node);
      case BOOLEAN -> record.isTrue(node);
      case LONG -> record.number(node);
      case DOUBLE, FLOAT -> Double.valueOf(JsonText.plain(record, node));
      case NUMBER -> number(record.text(node));
      case DATE -> Instant.EPOCH.plus(record.number(node), ChronoUnit.DAYS);
      case TIMESTAMP, INSTANT -> Instant.EPOCH.plus(record.number(node), ChronoUnit.MICROS);
      case ARRAY ->
          Arrays.stream(record.children(node)).mapToObj(item -> boxed(record, item)).toList();
      case OBJECT -> {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        for (int field : record.children(node)) {
          fields.put(record.name(field), boxed(record, field));
        }
        yield fields;
      }
    };
  }

  private static Object number(String text) {
    BigDecimal number = new BigDecimal(text);
    if (number.scale() == 0 && number.unscaledValue().bitLength() < Long.SIZE) {
      return number.longValue();
    }
    // The language's own fractions are doubles, and 0.1 must equal 0.1.
    double nearest = number.doubleValue();
    return Double.isFinite(nearest) && BigDecimal.valueOf(nearest).compareTo(number) != 0
        ? number
        : (Object) nearest;
  }
}
