package dev.tarn.core.error;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A failure that a user can read: it names the object and the value, and says what to do. */
public final class TarnException extends RuntimeException {
  private final ErrorCode code;

  @FormatMethod
  public TarnException(ErrorCode code, String format, @Nullable Object... arguments) {
    this(code, null, format, arguments);
  }

  @FormatMethod
  public TarnException(
      ErrorCode code, @Nullable Throwable cause, String format, @Nullable Object... arguments) {
    super(String.format(Locale.ROOT, format, arguments), cause);
    this.code = code;
  }

  public ErrorCode code() {
    return code;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
