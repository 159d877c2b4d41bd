package dev.tarn.kudu.client;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.ClientSettings;
import java.util.regex.Pattern;
import org.apache.kudu.client.Status;
import org.jspecify.annotations.Nullable;

/** Kudu's failures in Tarn's words. */
public final class Failures {
  private static final int MAX_DETAIL = 400;
  private static final Pattern TRACE = Pattern.compile(":? ?(KuduRpc|ScanRequest|Batch)[({]");
  private static final Pattern ABOUT_SECURITY =
      Pattern.compile("(?i)kerberos|authenticat|GSS|SASL|TLS|certificate|encrypt");

  private Failures() {}

  static TarnException of(
      String action, Status status, @Nullable Exception cause, ClientSettings client) {
    String text = status.toString();
    String detail = detail(status);
    String masters = String.join(",", client.masters());
    if (text.contains("ancient history mark")) {
      return new TarnException(
          ErrorCode.VERSION_NOT_FOUND,
          cause,
          "Cannot %s: Kudu's history no longer reaches back that far. The table property"
              + " 'kudu.table.history_max_age_sec' lengthens it",
          action);
    }
    if (status.isNotAuthorized()
        || (ABOUT_SECURITY.matcher(detail).find() && !isAboutData(status))) {
      return new TarnException(
          ABOUT_SECURITY.matcher(detail).find()
              ? ErrorCode.AUTHENTICATION_FAILED
              : ErrorCode.PERMISSION_DENIED,
          cause,
          "Cannot %s: the Kudu cluster at %s and Tarn do not accept each other (%s). Check the"
              + " kudu settings in tarn.yaml, the Kerberos ticket and the user's privileges",
          action,
          masters,
          detail);
    }
    if (status.isTimedOut() || status.isServiceUnavailable() || status.isNetworkError()) {
      return new TarnException(
          ErrorCode.STORE_UNAVAILABLE,
          cause,
          "Cannot %s: the Kudu cluster at %s did not answer (%s). Check the address and that its"
              + " servers are up. The timeouts are %d ms for an operation and %d ms for an admin"
              + " operation",
          action,
          masters,
          detail,
          client.operationTimeout().toMillis(),
          client.adminTimeout().toMillis());
    }
    if (text.contains("live tablet servers")) {
      return new TarnException(
          ErrorCode.INVALID_DEFINITION,
          cause,
          "Cannot %s: %s. Start more, or set the property 'kudu.num_tablet_replicas' lower",
          action,
          detail);
    }
    return new TarnException(
        code(status), cause, "Cannot %s, because Kudu says: %s", action, detail);
  }

  /** Kudu's own words, without its trace of attempts. */
  public static String detail(Status status) {
    String text = TRACE.split(status.toString(), 2)[0].lines().findFirst().orElse("");
    return text.length() > MAX_DETAIL ? text.substring(0, MAX_DETAIL) + "..." : text;
  }

  private static boolean isAboutData(Status status) {
    return code(status) != ErrorCode.STORAGE_FAILED;
  }

  private static ErrorCode code(Status status) {
    if (status.isAlreadyPresent()) {
      return ErrorCode.ALREADY_EXISTS;
    }
    if (status.isNotFound()) {
      return ErrorCode.TABLE_NOT_FOUND;
    }
    return status.isInvalidArgument() || status.isNotSupported()
        ? ErrorCode.INVALID_DEFINITION
        : ErrorCode.STORAGE_FAILED;
  }
}
