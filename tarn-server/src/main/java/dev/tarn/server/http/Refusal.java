package dev.tarn.server.http;

import com.google.errorprone.annotations.FormatMethod;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import org.jspecify.annotations.Nullable;

/** A failure with the HTTP status that reports it. */
public final class Refusal extends RuntimeException {
  private final int status;
  private final TarnException error;

  @FormatMethod
  public Refusal(int status, ErrorCode code, String format, @Nullable Object... arguments) {
    this(status, new TarnException(code, format, arguments));
  }

  public Refusal(int status, TarnException error) {
    super(error.getMessage(), error);
    this.status = status;
    this.error = error;
  }

  @FormatMethod
  public static Refusal badRequest(String format, @Nullable Object... arguments) {
    return new Refusal(400, ErrorCode.INVALID_REQUEST, format, arguments);
  }

  public static Refusal of(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof Refusal refusal) {
        return refusal;
      }
    }
    TarnException error = TarnException.from(failure);
    return new Refusal(statusOf(error.code()), error);
  }

  public int status() {
    return status;
  }

  public TarnException error() {
    return error;
  }

  /** The member {@code error} of a response. */
  public Detail detail() {
    return new Detail(error.code().name(), error.getMessage());
  }

  /** What a client is told. */
  public record Detail(String code, String message) {}

  private static int statusOf(ErrorCode code) {
    return switch (code) {
      case AUTHENTICATION_FAILED -> 401;
      case PERMISSION_DENIED -> 403;
      case SCHEMA_NOT_FOUND, TABLE_NOT_FOUND, VIEW_NOT_FOUND -> 404;
      case ALREADY_EXISTS, DUPLICATE_KEY, OBJECT_IN_USE, COMMIT_CONFLICT -> 409;
      case VERSION_NOT_FOUND -> 410;
      case IDEMPOTENCY_KEY_REUSED -> 422;
      case SERVER_BUSY -> 429;
      case INTERNAL, STORAGE_FAILED, COMMIT_UNKNOWN, DATA_DAMAGED -> 500;
      case SERVER_FAILED, SPARK_FAILED, UNSUPPORTED_FORMAT -> 500;
      case TABLE_LOCKED, STORE_UNAVAILABLE -> 503;
      default -> 400;
    };
  }
}
