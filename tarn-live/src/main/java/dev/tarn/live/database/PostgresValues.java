package dev.tarn.live.database;

import dev.tarn.core.type.DataType;
import io.debezium.connector.postgresql.PostgresValueConverter;
import io.debezium.connector.postgresql.UnchangedToastedReplicationMessageColumn;
import io.debezium.data.SpecialValueDecimal;
import io.debezium.spi.converter.CustomConverter;
import io.debezium.spi.converter.RelationalColumn;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the values that Debezium's own conversions lose: a numeric NaN, which it makes NULL, dates
 * that are infinite or before Christ, and nested arrays. Public, since Debezium makes it by name.
 */
public final class PostgresValues implements CustomConverter<SchemaBuilder, RelationalColumn> {
  /** Beyond the years that PostgreSQL has, so only a driver's stand-in for infinity is past it. */
  private static final int LAST_YEAR = 5_874_897;

  /** The setting that lists the ids of the array types whose items are of an enum. */
  static final String ENUM_ARRAYS = "enum-arrays";

  private static final String UNAVAILABLE = "__debezium_unavailable_value";

  private List<String> enumArrays = List.of();

  @Override
  public void configure(Properties settings) {
    enumArrays = List.of(settings.getProperty(ENUM_ARRAYS, "").split(",", -1));
  }

  @Override
  public void converterFor(
      RelationalColumn column, ConverterRegistration<SchemaBuilder> registration) {
    if (column.typeName().equals("numeric")) {
      registration.register(
          SchemaBuilder.string()
              .name("dev.tarn.DecimalText")
              .parameter("connect.decimal.precision", Integer.toString(column.length().orElse(0)))
              .parameter("scale", Integer.toString(column.scale().orElse(0)))
              .optional(),
          PostgresValues::decimal);
    } else if (column.typeName().equals("date")) {
      registration.register(io.debezium.time.Date.builder().optional(), PostgresValues::days);
    } else if (enumArrays.contains(Integer.toUnsignedString(column.nativeType()))) {
      registerArray(DataType.STRING, registration);
    } else {
      PostgresArrays.itemType(column).ifPresent(item -> registerArray(item, registration));
    }
  }

  private static void registerArray(
      DataType item, ConverterRegistration<SchemaBuilder> registration) {
    registration.register(
        SchemaBuilder.array(
                SchemaBuilder.string()
                    .name("dev.tarn.ItemText")
                    .parameter("type", item.toString())
                    .optional()
                    .build())
            .optional(),
        PostgresValues::array);
  }

  private static @Nullable Object array(@Nullable Object value) {
    if (value == null) {
      return null;
    }
    return UnchangedToastedReplicationMessageColumn.isUnchangedToastedValue(value)
        ? List.of(UNAVAILABLE)
        : PostgresArrays.items(value.toString());
  }

  private static @Nullable Object decimal(@Nullable Object value) {
    if (value != null && UnchangedToastedReplicationMessageColumn.isUnchangedToastedValue(value)) {
      return UNAVAILABLE;
    }
    if (value instanceof SpecialValueDecimal special) {
      return special
          .getDecimalValue()
          .map(BigDecimal::toPlainString)
          .orElseGet(() -> Double.toString(special.toDouble()));
    }
    return value == null ? null : value.toString();
  }

  /** Infinity is the largest int, as in DuckDB. */
  private static @Nullable Object days(@Nullable Object value) {
    Object given = value instanceof java.sql.Date old ? withEra(old) : value;
    if (!(given instanceof LocalDate date)) {
      return given == null ? null : io.debezium.time.Date.toEpochDay(given, null);
    }
    // The stream's stand-in for infinity lies in the far past.
    if (date.equals(PostgresValueConverter.POSITIVE_INFINITY_LOCAL_DATE)) {
      return Integer.MAX_VALUE;
    }
    return Math.abs(date.getYear()) > LAST_YEAR
        ? Integer.signum(date.getYear()) * Integer.MAX_VALUE
        : (int) date.toEpochDay();
  }

  @SuppressWarnings("JavaUtilDate") // It is what the driver gives.
  private static LocalDate withEra(java.sql.Date date) {
    Calendar fields = new GregorianCalendar();
    fields.setTimeInMillis(date.getTime());
    int year = fields.get(Calendar.YEAR);
    return LocalDate.of(
            fields.get(Calendar.ERA) == GregorianCalendar.BC ? 1 - year : year,
            fields.get(Calendar.MONTH) + 1,
            1)
        .plusDays(fields.get(Calendar.DAY_OF_MONTH) - 1L);
  }
}
