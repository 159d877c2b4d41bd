package dev.tarn.server.postgres;

import dev.tarn.core.settings.Settings;
import dev.tarn.engine.QueryLimits;
import java.net.InetSocketAddress;
import java.time.Duration;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Where the listener is, and what its clients may use.
 *
 * @param idleTimeout zero to keep idle connections for ever
 */
public record PostgresOptions(
    InetSocketAddress address,
    @Nullable SSLContext tls,
    boolean requiresTls,
    int maxConnections,
    int maxMessageBytes,
    Duration idleTimeout,
    QueryLimits limits) {
  private static final String MESSAGE_SIZE = "server.postgres.max-message-size";

  public static PostgresOptions from(
      Settings settings, InetSocketAddress address, @Nullable SSLContext tls) {
    boolean requiresTls = settings.flag("server.tls.required", tls != null);
    if (requiresTls && tls == null) {
      throw settings.invalid("server.tls.required", "false, or name a server.tls.certificate");
    }
    long messageBytes = settings.bytes(MESSAGE_SIZE, 16 << 20);
    if (messageBytes < 1 << 10 || messageBytes > 1 << 30) {
      throw settings.invalid(MESSAGE_SIZE, "a size from 1KB to 1GB");
    }
    return new PostgresOptions(
        address,
        tls,
        requiresTls,
        settings.count("server.postgres.max-connections", 200),
        (int) messageBytes,
        settings.duration("server.postgres.idle-timeout", Duration.ZERO),
        QueryLimits.from(settings));
  }
}
