package dev.tarn.kudu.client;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.store.ClientSettings;
import dev.tarn.core.task.Daemons;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kudu.client.AsyncKuduScanner;
import org.apache.kudu.client.KuduClient;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduScanner;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.LocatedTablet;
import org.apache.kudu.client.Status;
import org.jspecify.annotations.Nullable;

/** A client of one cluster, whose failures are Tarn's. Safe for many threads. */
public final class KuduConnection implements AutoCloseable {
  /** A hybrid timestamp is microseconds, then this many bits that count within one. */
  private static final int LOGICAL_BITS = 12;

  private static final Pattern ADDRESS =
      Pattern.compile("(\\[[0-9A-Fa-f:.]+]|[\\w.-]+)(:(\\d{1,5}))?");

  private final ClientSettings settings;
  private final Security security;
  private final KuduClient client;
  private final ExecutorService threads = Executors.newCachedThreadPool(Daemons.named("tarn-kudu"));

  /** Something that asks the cluster. */
  public interface Call<T> {
    T on(KuduClient client) throws Exception;
  }

  KuduConnection(ClientSettings settings, Settings warehouse) {
    settings.masters().forEach(KuduConnection::checkAddress);
    this.settings = settings;
    this.security = new Security(warehouse);
    KuduClient.KuduClientBuilder builder =
        new KuduClient.KuduClientBuilder(settings.masters())
            .defaultOperationTimeoutMs(settings.operationTimeout().toMillis())
            .defaultAdminOperationTimeoutMs(settings.adminTimeout().toMillis())
            .disableStatistics();
    if (settings.workerThreads() > 0) {
      builder.workerCount(settings.workerThreads());
    }
    this.client = security.build(builder);
  }

  public static long timestampOf(long micros) {
    return micros << LOGICAL_BITS;
  }

  public ClientSettings settings() {
    return settings;
  }

  public ExecutorService threads() {
    return threads;
  }

  /** {@code action} completes "Cannot ...", as in {@code read orders}. */
  @CanIgnoreReturnValue
  public <T> T call(String action, Call<T> call) {
    security.renew();
    try {
      return call.on(client);
    } catch (RuntimeException e) {
      throw e.getCause() instanceof KuduException cause
          ? failure(action, cause.getStatus(), cause)
          : e;
    } catch (KuduException e) {
      throw failure(action, e.getStatus(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new TarnException(ErrorCode.CANCELLED, e, "Cancelled while trying to %s", action);
    } catch (Exception e) {
      throw TarnException.from(e);
    }
  }

  public TarnException failure(String action, Status status, @Nullable Exception cause) {
    return Failures.of(action, status, cause, settings);
  }

  public Optional<KuduTable> find(String name) {
    return call(
        "open the Kudu table " + name,
        kudu -> {
          try {
            return Optional.of(kudu.openTable(name));
          } catch (KuduException e) {
            if (e.getStatus().isNotFound()) {
              return Optional.empty();
            }
            throw e;
          }
        });
  }

  public KuduTable open(String name) {
    return find(name)
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.TABLE_NOT_FOUND,
                    "The Kudu cluster at %s has no table %s: check the name, which is case"
                        + " sensitive and for Impala's tables is impala::database.table",
                    String.join(",", settings.masters()),
                    name));
  }

  /** The tablets as the master lists them now. */
  @SuppressWarnings("deprecation") // Scan tokens, its successor, come from the same lookup.
  public List<LocatedTablet> tablets(KuduTable table) {
    ClientInternals.forgetTablets(table);
    return call(
        "find the tablets of " + table.getName(),
        kudu -> table.getTabletsLocations(settings.adminTimeout().toMillis()));
  }

  /**
   * The cluster's time in microseconds, and at least the given one. A snapshot then holds all that
   * this client has written or read, and nothing that it writes later.
   */
  public long now(KuduTable table, long atLeast) {
    // Every answer carries its server's clock.
    peek(table, UnaryOperator.identity());
    return afterOwnWrites(atLeast);
  }

  /** As {@link #now}, without asking the cluster. */
  public long afterOwnWrites(long atLeast) {
    long micros = Math.max(atLeast, (client.getLastPropagatedTimestamp() >> LOGICAL_BITS) + 1);
    client.updateLastPropagatedTimestamp(timestampOf(micros));
    return micros;
  }

  /** Whether Kudu's history still reaches back to a moment. */
  public boolean remembers(KuduTable table, long micros) {
    try {
      peek(table, scan -> scan.snapshotTimestampRaw(timestampOf(micros)));
      return true;
    } catch (TarnException e) {
      if (e.code() == ErrorCode.VERSION_NOT_FOUND) {
        return false;
      }
      throw e;
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
    try {
      client.close();
    } catch (KuduException e) {
      throw failure("close the connection", e.getStatus(), e);
    }
  }

  private void peek(KuduTable table, UnaryOperator<KuduScanner.KuduScannerBuilder> when) {
    call(
        "read the Kudu table " + table.getName(),
        kudu -> {
          KuduScanner scanner =
              when.apply(kudu.newScannerBuilder(table))
                  .readMode(AsyncKuduScanner.ReadMode.READ_AT_SNAPSHOT)
                  .setProjectedColumnIndexes(List.of())
                  .limit(1)
                  .build();
          scanner.nextRows();
          return scanner.close() == null;
        });
  }

  private static void checkAddress(String address) {
    Matcher parts = ADDRESS.matcher(address);
    if (!parts.matches() || (parts.group(3) != null && Integer.parseInt(parts.group(3)) > 65_535)) {
      throw new TarnException(
          ErrorCode.INVALID_SETTING,
          "'%s' is not the address of a Kudu master: give host or host:port, with commas between"
              + " several",
          address);
    }
  }
}
