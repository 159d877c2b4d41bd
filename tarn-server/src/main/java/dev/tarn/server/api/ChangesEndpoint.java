package dev.tarn.server.api;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.KuduProperties;
import dev.tarn.core.type.Values;
import dev.tarn.engine.Result;
import dev.tarn.engine.parse.SourceText;
import dev.tarn.engine.text.JsonValues;
import dev.tarn.server.http.Exchange;
import dev.tarn.server.http.Gate;
import dev.tarn.server.http.HttpOptions;
import dev.tarn.server.http.Logins;
import dev.tarn.server.http.Parameters;
import dev.tarn.server.http.Refusal;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** Follows a table: the net changes from each version that it has sent to the table's latest. */
final class ChangesEndpoint {
  private static final Duration POLL = Duration.ofMillis(50);
  private static final Duration QUIET_POLL = Duration.ofSeconds(1);
  private static final Duration HEARTBEAT = Duration.ofSeconds(5);

  private final Store store;
  private final Sessions sessions;
  private final Logins logins;
  private final Gate followers;

  ChangesEndpoint(Store store, Sessions sessions, Logins logins, HttpOptions options) {
    this.store = store;
    this.sessions = sessions;
    this.logins = logins;
    // Each holds a place for as long as it likes, so they get only half.
    this.followers =
        new Gate(
            Math.max(1, options.maxRequests() / 2),
            Duration.ZERO,
            "followers of changes",
            HttpOptions.MAX_REQUESTS);
  }

  void follow(Exchange exchange) throws IOException {
    Parameters query = exchange.parameters(List.of("from", "snapshot", "follow"));
    Table table = TableNames.find(store, exchange.path("table"));
    Optional<Long> resumed =
        exchange.header("Last-Event-ID").map(id -> Parameters.count("Last-Event-ID", id));
    boolean snapshot = query.isOn("snapshot", false) && resumed.isEmpty();
    boolean follow = query.isOn("follow", true);
    ChangeStream stream = new ChangeStream(exchange);
    try (Gate.Place place = followers.enter()) {
      long version = latest(table);
      long from = resumed.or(() -> query.count("from")).orElse(version);
      if (snapshot) {
        send(exchange, stream, rows(table, from));
      }
      if (from != version) {
        send(exchange, stream, changes(table, from, version));
      }
      stream.reached(version);
      if (follow) {
        keepSending(exchange, stream, table, version);
      }
    } catch (TarnException failure) {
      stream.fail(Refusal.of(failure));
      throw failure;
    }
  }

  private void keepSending(Exchange exchange, ChangeStream stream, Table table, long start)
      throws IOException {
    long sent = start;
    long sentNanos = System.nanoTime();
    boolean remote = KuduProperties.isInCluster(table.definition());
    Duration pause = POLL;
    while (!exchange.isDraining()) {
      LockSupport.parkNanos(pause.toNanos());
      long version = latest(table);
      // Only a write finds that the client has gone.
      boolean heartbeat = System.nanoTime() - sentNanos > HEARTBEAT.toNanos();
      if (version == sent && !heartbeat) {
        continue;
      }
      logins.renewed(exchange.account());
      boolean quiet = false;
      if (version != sent) {
        // A Kudu table's version can be the time, and each look at it costs a pass over the table.
        quiet = send(exchange, stream, changes(table, sent, version)) == 0 && remote;
        // Had the name passed to a new table meanwhile, those changes would be that one's.
        latest(table);
      }
      sent = version;
      pause = quiet ? QUIET_POLL : POLL;
      if (heartbeat || !quiet) {
        stream.reached(version);
        sentNanos = System.nanoTime();
      }
    }
  }

  /** Returns the number of rows. */
  @CanIgnoreReturnValue
  private long send(Exchange exchange, ChangeStream stream, String sql) throws IOException {
    try (Sessions.Lease session = sessions.lendUnlogged(exchange.account());
        Result rows = session.execute(SourceText.of(sql))) {
      return stream.changes(rows, new JsonValues(session.cells()));
    }
  }

  private static String rows(Table table, long version) {
    return "SELECT *, 'insert' FROM " + table.name().quoted() + " AT (VERSION => " + version + ")";
  }

  /** Old rows come first, so that a client can apply the lines in order. */
  private static String changes(Table table, long from, long to) {
    return String.format(
        Locale.ROOT,
        "SELECT * FROM changes(%s, %d, %d) ORDER BY _change_type IN ('insert', 'update_after')",
        Values.quote(table.name().quoted()),
        from,
        to);
  }

  private long latest(Table table) {
    if (store.table(table.name()).filter(now -> now.id().equals(table.id())).isEmpty()) {
      throw new TarnException(ErrorCode.TABLE_NOT_FOUND, "Table %s has been dropped", table.name());
    }
    try (TableVersion version = table.current()) {
      return version.number();
    }
  }
}
