package dev.tarn.engine;

import dev.tarn.core.store.QueryLog;
import dev.tarn.core.store.Store;
import dev.tarn.core.table.TableName;
import dev.tarn.engine.context.StatementContext;
import dev.tarn.engine.query.QueryRunner;
import dev.tarn.engine.relation.SessionSettings;
import dev.tarn.engine.relation.SystemTables;
import dev.tarn.engine.system.AdviceList;
import dev.tarn.engine.system.CatalogTables;
import dev.tarn.engine.system.Inventory;
import dev.tarn.engine.system.SystemCatalog;
import dev.tarn.engine.view.AnalyticalViews;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All that a session needs to run one statement and stream its rows. A session has another lane for
 * each result that it keeps open.
 */
final class Lane implements AutoCloseable {
  private final QueryRunner runner;
  private final StatementContext context;
  private final SystemCatalog catalog;
  private final Dispatcher dispatcher;
  private @Nullable Result open;

  Lane(
      Engine engine,
      SessionSettings settings,
      PreparedStatements prepared,
      Predicate<QueryLog.Entry> visible,
      Supplier<CatalogTables> catalogTables,
      Consumer<String> notices) {
    Store store = engine.store();
    this.runner =
        new QueryRunner(store, engine.duck(), engine.admission(), settings, this::systemTable);
    this.context = new StatementContext(store, runner, new AnalyticalViews(store, runner), notices);
    this.catalog =
        new SystemCatalog(context, engine.history(), visible, engine::accounts, catalogTables);
    this.dispatcher =
        new Dispatcher(
            context,
            catalog.inventory(),
            new AdviceList(context, engine.history(), visible),
            engine,
            prepared);
  }

  QueryRunner runner() {
    return runner;
  }

  StatementContext context() {
    return context;
  }

  Inventory inventory() {
    return catalog.inventory();
  }

  Dispatcher dispatcher() {
    return dispatcher;
  }

  void hold(Result result) {
    open = result;
  }

  /** Closes the last result unless it is being kept, and says whether the lane is free. */
  boolean release() {
    Result result = open;
    if (result != null && result.isKept()) {
      return false;
    }
    closeResult();
    return true;
  }

  @Override
  public void close() {
    try (runner) {
      closeResult();
    }
  }

  private void closeResult() {
    Result result = open;
    open = null;
    if (result != null) {
      result.close();
    }
  }

  private Optional<SystemTables.Contents> systemTable(TableName name) {
    return catalog.read(name);
  }
}
