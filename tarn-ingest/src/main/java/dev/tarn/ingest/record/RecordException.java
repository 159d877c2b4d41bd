package dev.tarn.ingest.record;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.FormatMethod;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A fault of one record. Unlike a {@link TarnException}, it need not end the run. */
public final class RecordException extends RuntimeException {
  private final ErrorCode code;

  @FormatMethod
  public RecordException(ErrorCode code, String format, @Nullable Object... arguments) {
    // No stack trace: a file can hold millions of these.
    super(String.format(Locale.ROOT, format, arguments), null, false, false);
    this.code = code;
  }

  @FormatMethod
  public static RecordException malformed(String format, @Nullable Object... arguments) {
    return new RecordException(ErrorCode.MALFORMED_RECORD, format, arguments);
  }

  @FormatMethod
  public static RecordException invalid(String format, @Nullable Object... arguments) {
    return new RecordException(ErrorCode.INVALID_VALUE, format, arguments);
  }

  @FormatMethod
  public static RecordException outOfRange(String format, @Nullable Object... arguments) {
    return new RecordException(ErrorCode.VALUE_OUT_OF_RANGE, format, arguments);
  }

  public ErrorCode code() {
    return code;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
