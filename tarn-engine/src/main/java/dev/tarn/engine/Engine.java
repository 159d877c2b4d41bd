package dev.tarn.engine;

import dev.tarn.core.store.Store;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.engine.access.Client;
import dev.tarn.engine.account.Accounts;
import dev.tarn.engine.dml.SharedCommits;
import dev.tarn.engine.relation.Admission;
import dev.tarn.engine.relation.SessionSettings;
import dev.tarn.engine.system.QueryHistory;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The SQL engine of one warehouse. Safe for many threads, each with a session of its own. */
public final class Engine implements AutoCloseable {
  private final Store store;
  private final DuckDb duck;
  private final QueryHistory history;
  private final Watchdog watchdog = new Watchdog();
  private final SharedCommits sharedCommits = new SharedCommits();
  private final Admission admission =
      new Admission(Math.max(2, Runtime.getRuntime().availableProcessors()));
  private @Nullable Accounts accounts;

  /** Takes over the store and DuckDB, which the store may share. Both close with the engine. */
  public Engine(Store store, DuckDb duck) {
    this.store = store;
    this.duck = duck;
    this.history = new QueryHistory(store.queries());
  }

  public Store store() {
    return store;
  }

  public synchronized Accounts accounts() {
    if (accounts == null) {
      accounts = new Accounts(store.documents());
    }
    return accounts;
  }

  /**
   * Opens a session with every right, which may read files. It hands remarks that are not errors to
   * {@code notices}.
   */
  public Session session(Consumer<String> notices) {
    return new Session(this, null, new SessionSettings(), notices);
  }

  /** Opens a sandboxed session for a user who has been authenticated. */
  public Session session(String user, QueryLimits limits, Consumer<String> notices) {
    return new Session(
        this, new Client(accounts(), user), SessionSettings.sandboxed(limits.timeout()), notices);
  }

  /** Applies the limits on memory and disk, which all queries share. */
  public void limit(QueryLimits limits) {
    duck.limit(limits.memoryBytes(), limits.spillBytes());
  }

  DuckDb duck() {
    return duck;
  }

  QueryHistory history() {
    return history;
  }

  Admission admission() {
    return admission;
  }

  SharedCommits sharedCommits() {
    return sharedCommits;
  }

  Watchdog watchdog() {
    return watchdog;
  }

  /** Close the sessions first. */
  @Override
  public void close() {
    try (duck;
        store;
        watchdog) {
      history.close();
    }
  }
}
