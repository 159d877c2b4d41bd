package dev.tarn.core.error;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.FormatMethod;
import java.io.IOException;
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

  /** Any failure in a form that a user can read. */
  public static TarnException from(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      // What a failed clean-up left behind matters more than the failure before it.
      for (Throwable later : cause.getSuppressed()) {
        if (later instanceof TarnException known && known.code == ErrorCode.COMMIT_UNKNOWN) {
          return new TarnException(
              known.code,
              known,
              "%s. The failure before that: %s",
              known.getMessage(),
              cause.getMessage());
        }
      }
      if (cause instanceof TarnException known) {
        return known;
      }
      if (cause instanceof OutOfMemoryError) {
        return new TarnException(
            ErrorCode.OUT_OF_MEMORY,
            failure,
            "Tarn ran out of memory (%s): give it more, as with TARN_JAVA_OPTS=-Xmx8g",
            cause.getMessage());
      }
      if (cause instanceof IOException) {
        return new TarnException(
            ErrorCode.STORAGE_FAILED,
            failure,
            "A read or write failed (%s): check the path, its permissions and the free space",
            cause);
      }
    }
    return new TarnException(
        ErrorCode.INTERNAL,
        failure,
        "%s. This is a fault in Tarn: please report it, with the output of --verbose",
        failure);
  }

  public ErrorCode code() {
    return code;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
