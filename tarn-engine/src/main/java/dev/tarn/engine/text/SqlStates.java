package dev.tarn.engine.text;

import dev.tarn.core.error.TarnException;
import java.util.regex.Pattern;

/** The SQLSTATE of each failure, as PostgreSQL numbers them. */
public final class SqlStates {
  private static final Pattern MISSING_COLUMN =
      Pattern.compile("Referenced column|does not have a column named");
  private static final Pattern MISSING_FUNCTION =
      Pattern.compile("Function with name|No function matches");

  private SqlStates() {}

  public static String of(TarnException failure) {
    String message = failure.getMessage();
    return switch (failure.code()) {
      case SYNTAX_ERROR -> "42601";
      case INVALID_QUERY -> {
        if (MISSING_COLUMN.matcher(message).find()) {
          yield "42703";
        }
        yield MISSING_FUNCTION.matcher(message).find() ? "42883" : "42000";
      }
      case QUERY_FAILED -> message.contains("ivision by zero") ? "22012" : "22000";
      case CANCELLED, QUERY_TIMEOUT -> "57014";
      case OUT_OF_MEMORY -> "53200";
      case LIMIT_EXCEEDED -> "54000";
      case NOT_SUPPORTED, CANNOT_ROLL_BACK, APPEND_ONLY -> "0A000";
      case INVALID_SETTING, INVALID_PROPERTY, INVALID_OPTION -> "22023";
      case ALREADY_EXISTS -> message.contains("User ") ? "42710" : "42P07";
      case SCHEMA_NOT_FOUND -> "3F000";
      case TABLE_NOT_FOUND, VIEW_NOT_FOUND -> "42P01";
      case COLUMN_NOT_FOUND -> "42703";
      case USER_NOT_FOUND, VERSION_NOT_FOUND -> "42704";
      case INVALID_DEFINITION -> "42P16";
      case INVALID_VIEW -> "42P17";
      case OBJECT_IN_USE -> "2BP01";
      case VIEW_NOT_REFRESHED -> "55000";
      case DUPLICATE_KEY -> "23505";
      case KEY_NOT_FOUND -> "23000";
      case NULL_NOT_ALLOWED -> "23502";
      case NO_RANGE_PARTITION -> "23514";
      case INVALID_VALUE -> "22P02";
      case VALUE_OUT_OF_RANGE -> "22003";
      case TRANSACTION_FAILED -> "25P02";
      case AUTHENTICATION_FAILED -> "28P01";
      case PERMISSION_DENIED -> message.contains("read-only transaction") ? "25006" : "42501";
      case TABLE_LOCKED -> "55P03";
      case COMMIT_CONFLICT -> "40001";
      case COMMIT_UNKNOWN -> "40003";
      case SERVER_BUSY -> "53000";
      case STORAGE_FAILED -> "58030";
      case STORE_UNAVAILABLE -> "58000";
      case DATA_DAMAGED -> "XX001";
      default -> "XX000";
    };
  }
}
