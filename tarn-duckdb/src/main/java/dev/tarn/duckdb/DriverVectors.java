package dev.tarn.duckdb;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.sql.Blob;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.duckdb.DuckDBArray;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBResultSet;
import org.duckdb.DuckDBStruct;
import org.duckdb.JsonNode;
import org.jspecify.annotations.Nullable;

/**
 * Reads cells from the vectors inside DuckDB's driver. Its public getters pass timestamps through
 * the JVM's default zone and the Julian calendar, which changes those near a change of the clocks
 * and those before 1582. The driver's version is pinned, and a test holds this to it.
 */
final class DriverVectors {
  private static final long MICROS_PER_DAY = 86_400_000_000L;
  private static final Class<?> VECTOR = vectorClass();
  private static final Field CHUNK = field(DuckDBResultSet.class, "currentChunk");
  private static final Field ROW_IN_CHUNK = field(DuckDBResultSet.class, "chunkIdx");
  private static final Field TYPE = field(VECTOR, "duckdb_type");
  private static final Field NESTED = field(VECTOR, "varlen_data");
  private static final Field ITEMS = field(DuckDBArray.class, "vector");
  private static final Field FIRST_ITEM = field(DuckDBArray.class, "offset");
  private static final Field ITEM_COUNT = field(DuckDBArray.class, "length");
  private static final Field MEMBER_NAMES = field(DuckDBStruct.class, "keys");
  private static final Field MEMBERS = field(DuckDBStruct.class, "values");
  private static final Field MEMBER_ROW = field(DuckDBStruct.class, "offset");
  private static final MethodHandle IS_NULL = getter("isNull", boolean.class);
  private static final MethodHandle COUNT = getter("getLongFromConstlen", long.class);
  private static final MethodHandle OBJECT = getter("getObject", Object.class);

  private DriverVectors() {}

  /** A cell of the current row, in the form that {@link Rows#value} gives. */
  static @Nullable Object value(ResultSet result, int column) throws SQLException {
    try {
      return cell(((Object[]) CHUNK.get(result))[column], ROW_IN_CHUNK.getInt(result) - 1);
    } catch (SQLException | RuntimeException | Error failure) {
      throw failure;
    } catch (Throwable unexpected) {
      throw new IllegalStateException("DuckDB's driver has changed", unexpected);
    }
  }

  private static @Nullable Object cell(Object vector, int row) throws Throwable {
    if ((boolean) IS_NULL.invokeExact(vector, row)) {
      return null;
    }
    return switch ((DuckDBColumnType) TYPE.get(vector)) {
      case TIMESTAMP -> timestamp(count(vector, row), ChronoUnit.MICROS);
      case TIMESTAMP_S -> timestamp(count(vector, row), ChronoUnit.SECONDS);
      case TIMESTAMP_MS -> timestamp(count(vector, row), ChronoUnit.MILLIS);
      case TIMESTAMP_NS -> timestamp(count(vector, row), ChronoUnit.NANOS);
      case TIMESTAMP_WITH_TIME_ZONE -> {
        Object time = timestamp(count(vector, row), ChronoUnit.MICROS);
        yield time instanceof LocalDateTime local ? local.atOffset(ZoneOffset.UTC) : time;
      }
      case TIME -> {
        long micros = count(vector, row);
        yield micros == MICROS_PER_DAY ? "24:00:00" : LocalTime.ofNanoOfDay(micros * 1000);
      }
      case LIST, ARRAY -> items(nested(vector, row));
      case STRUCT -> members(nested(vector, row));
      case MAP -> entries(items(nested(vector, row)));
      case UNION -> {
        List<@Nullable Object> members = new ArrayList<>(members(nested(vector, row)).values());
        yield members.get(1 + ((Number) requireNonNull(members.get(0))).intValue());
      }
      case VARIANT -> cell(nested(vector, row), 0);
      default -> plain((Object) OBJECT.invokeExact(vector, row));
    };
  }

  private static long count(Object vector, int row) throws Throwable {
    return (long) COUNT.invokeExact(vector, row);
  }

  private static Object nested(Object vector, int row) throws IllegalAccessException {
    return ((Object[]) NESTED.get(vector))[row];
  }

  // DuckDB's infinities are the largest counts.
  private static Object timestamp(long count, ChronoUnit unit) {
    if (count == Long.MAX_VALUE || count == -Long.MAX_VALUE) {
      return infinity(count);
    }
    return LocalDateTime.ofInstant(Instant.EPOCH.plus(count, unit), ZoneOffset.UTC);
  }

  private static String infinity(long count) {
    return count > 0 ? "infinity" : "-infinity";
  }

  private static List<@Nullable Object> items(Object array) throws Throwable {
    Object vector = ITEMS.get(array);
    int first = FIRST_ITEM.getInt(array);
    int count = ITEM_COUNT.getInt(array);
    List<@Nullable Object> items = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      items.add(cell(vector, first + i));
    }
    return items;
  }

  private static Map<String, @Nullable Object> members(Object struct) throws Throwable {
    String[] names = (String[]) MEMBER_NAMES.get(struct);
    Object[] vectors = (Object[]) MEMBERS.get(struct);
    Map<String, @Nullable Object> members = new LinkedHashMap<>();
    for (int i = 0; i < names.length; i++) {
      members.put(names[i], cell(vectors[i], MEMBER_ROW.getInt(struct)));
    }
    return members;
  }

  private static Map<@Nullable Object, @Nullable Object> entries(List<@Nullable Object> pairs) {
    Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
    for (Object pair : pairs) {
      Iterator<?> keyAndValue = ((Map<?, ?>) requireNonNull(pair)).values().iterator();
      entries.put(keyAndValue.next(), keyAndValue.next());
    }
    return entries;
  }

  private static Object plain(Object value) throws SQLException {
    if (value instanceof LocalDate date && Math.abs(date.toEpochDay()) >= Integer.MAX_VALUE) {
      return infinity(date.toEpochDay());
    }
    if (value instanceof Blob blob) {
      return blob.length() == 0 ? new byte[0] : blob.getBytes(1, (int) blob.length());
    }
    return value instanceof JsonNode ? value.toString() : value;
  }

  private static Class<?> vectorClass() {
    return field(DuckDBArray.class, "vector").getType();
  }

  private static Field field(Class<?> owner, String name) {
    try {
      Field field = owner.getDeclaredField(name);
      field.setAccessible(true);
      return field;
    } catch (NoSuchFieldException e) {
      throw new LinkageError("DuckDB's driver has changed", e);
    }
  }

  private static MethodHandle getter(String name, Class<?> result) {
    try {
      Method method = VECTOR.getDeclaredMethod(name, int.class);
      method.setAccessible(true);
      return MethodHandles.lookup()
          .unreflect(method)
          .asType(MethodType.methodType(result, Object.class, int.class));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("DuckDB's driver has changed", e);
    }
  }
}
