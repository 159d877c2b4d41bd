package dev.tarn.duckdb;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns DuckDB's failures into Tarn's. */
public final class DuckErrors {
  private static final Pattern CLASSED =
      Pattern.compile("([A-Za-z ]{1,24}) Error: (.*)", Pattern.DOTALL);

  private static final String UNMARKED_VALUE_ERROR = "must call SetFallible(). Error: ";
  private static final Pattern ADVICE_FOR_DUCKDB_USERS =
      Pattern.compile(
          "\\n\\s*(Stack Trace:|This error signals an assertion|Possible solutions:"
              + "|This limit was set by|Database is launched in in-memory mode)");

  private static final Pattern DAMAGED_PAGE =
      Pattern.compile(
          "^(?:[A-Za-z ]{1,24} Error: )*(?:TProtocolException|\\w* ?Decompression failure)");

  private DuckErrors() {}

  static TarnException translate(Exception failure) {
    return translate(String.valueOf(failure.getMessage()), failure);
  }

  static TarnException translate(String wholeMessage, Exception cause) {
    String message = ADVICE_FOR_DUCKDB_USERS.split(wholeMessage, 2)[0];
    int valueError = message.indexOf(UNMARKED_VALUE_ERROR);
    if (valueError >= 0) {
      String reason = message.substring(valueError + UNMARKED_VALUE_ERROR.length());
      return new TarnException(ErrorCode.INVALID_VALUE, cause, "%s", reason.strip());
    }
    if (DAMAGED_PAGE.matcher(message).find()) {
      return new TarnException(
          ErrorCode.DATA_DAMAGED,
          cause,
          "A data file is damaged (%s): run tarn check to find it, and restore it from a backup",
          message.strip());
    }
    Matcher classed = CLASSED.matcher(message);
    if (!classed.find()) {
      return new TarnException(ErrorCode.QUERY_FAILED, cause, "%s", message.strip());
    }
    if (classed.group(1).strip().equals("Out of Memory")) {
      return new TarnException(
          ErrorCode.OUT_OF_MEMORY,
          cause,
          "The query needs more memory than queries may use (%s): narrow it, or give a server more"
              + " with server.query-memory and server.query-spill",
          classed.group(2).strip());
    }
    ErrorCode code =
        switch (classed.group(1).strip()) {
          case "Parser", "Syntax" -> ErrorCode.SYNTAX_ERROR;
          case "Binder", "Catalog" -> ErrorCode.INVALID_QUERY;
          case "Conversion" -> ErrorCode.INVALID_VALUE;
          case "Out of Range" -> ErrorCode.VALUE_OUT_OF_RANGE;
          case "INTERRUPT" -> ErrorCode.CANCELLED;
          case "IO" -> ErrorCode.STORAGE_FAILED;
          case "Not implemented" -> ErrorCode.NOT_SUPPORTED;
          case "INTERNAL", "FATAL" -> ErrorCode.INTERNAL;
          default -> ErrorCode.QUERY_FAILED;
        };
    return new TarnException(code, cause, "%s", classed.group(2).strip());
  }

  static TarnException cancelled() {
    return new TarnException(ErrorCode.CANCELLED, "The statement was cancelled");
  }

  /**
   * Whether a query failed on what the rows hold, as with a bad cast, an overflow or a division by
   * zero.
   */
  public static boolean isAboutValues(TarnException failure) {
    return Set.of(ErrorCode.INVALID_VALUE, ErrorCode.VALUE_OUT_OF_RANGE, ErrorCode.QUERY_FAILED)
        .contains(failure.code());
  }

  /** Drops the quoted line of SQL from a failure of a query that the user did not write. */
  public static TarnException withoutExcerpt(TarnException failure) {
    int excerpt = failure.getMessage().indexOf("\n\nLINE ");
    return excerpt < 0
        ? failure
        : new TarnException(
            failure.code(), failure, "%s", failure.getMessage().substring(0, excerpt));
  }
}
