package dev.tarn.engine;

import dev.tarn.core.store.Store;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.engine.system.QueryHistory;
import java.util.function.Consumer;

/** The SQL engine of one warehouse. Safe for many threads, each with a session of its own. */
public final class Engine implements AutoCloseable {
  private final Store store;
  private final DuckDb duck;
  private final QueryHistory history;

  /** Takes over the store and DuckDB, which the store may share. Both close with the engine. */
  public Engine(Store store, DuckDb duck) {
    this.store = store;
    this.duck = duck;
    this.history = new QueryHistory(store.queries());
  }

  public Store store() {
    return store;
  }

  /** Opens a session, which hands remarks that are not errors to {@code notices}. */
  public Session session(Consumer<String> notices) {
    return new Session(store, duck, history, notices);
  }

  /** Close the sessions first. */
  @Override
  public void close() {
    try (duck;
        store) {
      history.close();
    }
  }
}
