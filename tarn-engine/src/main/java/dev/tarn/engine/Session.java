package dev.tarn.engine;

import dev.tarn.core.store.Store;
import dev.tarn.core.table.Ddl;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.engine.context.StatementContext;
import dev.tarn.engine.parse.SourceText;
import dev.tarn.engine.parse.StatementSplitter;
import dev.tarn.engine.query.QueryRunner;
import dev.tarn.engine.relation.SessionSettings;
import dev.tarn.engine.relation.SystemTables;
import dev.tarn.engine.system.QueryHistory;
import dev.tarn.engine.system.SystemCatalog;
import dev.tarn.engine.view.AnalyticalViews;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One user's line of statements, with its settings. It runs one statement at a time; only {@link
 * #cancel} may be called from another thread.
 */
public final class Session implements AutoCloseable {
  private final SessionSettings settings = new SessionSettings();
  private final QueryHistory history;
  private final QueryRunner runner;
  private final SystemCatalog catalog;
  private final Dispatcher dispatcher;
  private @Nullable Result open;

  Session(Store store, DuckDb duck, QueryHistory history, Consumer<String> notices) {
    this.history = history;
    this.runner = new QueryRunner(store, duck, settings, this::systemTable);
    StatementContext context =
        new StatementContext(store, runner, new AnalyticalViews(store, runner), notices);
    this.catalog = new SystemCatalog(context, history);
    this.dispatcher = new Dispatcher(context, catalog, history);
  }

  /** Runs one statement, with or without its semicolon. */
  public Result execute(String sql) {
    List<SourceText> statements = StatementSplitter.split(sql);
    return execute(statements.size() == 1 ? statements.get(0) : SourceText.of(sql));
  }

  /**
   * Runs a statement of a script, and closes the result of the one before. A change is durable when
   * this returns; a query's rows are computed as they are read.
   */
  public Result execute(SourceText source) {
    startWork();
    Execution execution = new Execution(source, settings.schema(), history);
    try {
      open = new Result(dispatcher.run(execution.parse()), execution);
      return open;
    } catch (RuntimeException failure) {
      throw execution.fail(failure);
    }
  }

  /** Stops the running statement, which then changes nothing. Later ones run as usual. */
  public void cancel() {
    runner.cancel();
  }

  public String schema() {
    return settings.schema();
  }

  public ZoneId timeZone() {
    return ZoneId.of(settings.timeZone());
  }

  /** The column names of every table and view, by the shortest name that finds it from here. */
  public Map<String, List<String>> relations() {
    startWork();
    Map<String, List<String>> relations = new TreeMap<>();
    for (TableName name : catalog.names()) {
      String schema = name.schema().equals(schema()) ? "" : Ddl.name(name.schema()) + ".";
      relations.put(
          schema + Ddl.name(name.name()),
          catalog.columnNames(name).stream().map(Ddl::name).toList());
    }
    return relations;
  }

  @Override
  public void close() {
    try (runner) {
      closeResult();
    }
  }

  private Optional<SystemTables.Contents> systemTable(String name) {
    return catalog.read(name);
  }

  private void startWork() {
    closeResult();
    runner.resume();
  }

  private void closeResult() {
    Result result = open;
    open = null;
    if (result != null) {
      result.close();
    }
  }
}
