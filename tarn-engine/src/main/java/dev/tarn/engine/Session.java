package dev.tarn.engine;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.Cancellation;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.QueryLog;
import dev.tarn.core.table.TableSchema;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.Rows;
import dev.tarn.engine.access.Client;
import dev.tarn.engine.access.Command;
import dev.tarn.engine.check.Finding;
import dev.tarn.engine.check.WarehouseCheck;
import dev.tarn.engine.context.Outcome;
import dev.tarn.engine.dml.Inserts;
import dev.tarn.engine.parse.SourceText;
import dev.tarn.engine.parse.StatementParser;
import dev.tarn.engine.parse.StatementSplitter;
import dev.tarn.engine.parse.Template;
import dev.tarn.engine.relation.SessionSettings;
import dev.tarn.engine.statement.ObjectName;
import dev.tarn.engine.statement.RowSource;
import dev.tarn.engine.statement.Statement;
import dev.tarn.engine.system.CatalogTables;
import dev.tarn.engine.system.Inventory;
import dev.tarn.engine.system.SettingStatements;
import dev.tarn.engine.view.AnalyticalViews;
import java.time.ZoneId;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One user's line of statements, with its settings. It runs one statement at a time; only {@link
 * #cancel} may be called from another thread.
 */
public final class Session implements AutoCloseable {

  private final Engine engine;
  private final @Nullable Client client;
  private final SessionSettings settings;

  private final Activity activity = new Activity();
  private final PreparedStatements prepared = new PreparedStatements();
  private final Lanes lanes;
  private CatalogTables catalogTables = CatalogTables.NONE;
  private boolean keepsHistory = true;
  private boolean readOnly;

  /** Without a client, the session has every right and may read files. */
  Session(
      Engine engine, @Nullable Client client, SessionSettings settings, Consumer<String> notices) {
    this.engine = engine;
    this.client = client;
    this.settings = settings;
    this.lanes =
        new Lanes(
            () -> new Lane(engine, settings, prepared, this::maySee, () -> catalogTables, notices));
    engine.watchdog().add(activity);
  }

  /** Runs one statement, with or without its semicolon. */
  public Result execute(String sql) {
    List<SourceText> statements = StatementSplitter.split(sql);
    return execute(statements.size() == 1 ? statements.get(0) : SourceText.of(sql));
  }

  /** Runs one statement with a value, given as SQL, for each {@code $n} or {@code ?}. */
  public Result execute(String sql, List<String> values) {
    return execute(Template.of(sql).bind(values));
  }

  /**
   * Runs a statement of a script, and closes the result of the one before unless that is {@link
   * Result#pause paused}. A change is durable when this returns; a query's rows are computed as
   * they are read.
   */
  public Result execute(SourceText source) {
    return execute(source, source.text());
  }

  /**
   * Runs a statement that was rewritten from what the user typed, which is what the history shows.
   */
  public Result execute(SourceText source, String typed) {
    return run(typed, execution -> execution.parse(source));
  }

  /**
   * Inserts rows as they come, all or none.
   *
   * @param statement what the history shows for it
   * @param columns empty for all of them
   * @param rows each with a constant, as SQL, for each column
   */
  public Result insert(
      String statement, ObjectName table, List<String> columns, Iterator<List<String>> rows) {
    Statement insert =
        new Statement.Insert("", table, false, columns, false, new RowSource.Streamed(rows));
    return run(statement, execution -> insert);
  }

  /** The columns that {@link #insert} would fill. Fails if this session could not. */
  public List<ResultColumn> insertTargets(ObjectName table, List<String> columns) {
    return inspect(
        lane -> {
          Statement insert =
              new Statement.Insert(
                  "", table, false, columns, false, new RowSource.FromValues(List.of()));
          authorize(insert, Command.of(insert), lane);
          TableSchema schema = lane.context().table(table).definition().schema();
          return Inserts.targets(schema, columns).stream()
              .map(column -> ResultColumn.of(column.name(), column.type()))
              .toList();
        });
  }

  /** The columns that a statement would return, or none. Nothing is changed. */
  public List<ResultColumn> describe(String sql) {
    return inspect(
        lane -> {
          Statement statement = resolve(sql, lane);
          if (statement instanceof Statement.Query query) {
            return lane.context().columnsOf(query.sql());
          }
          if (Command.of(statement).effect() != Command.Effect.RETURNS_ROWS) {
            return List.of();
          }
          try (Rows rows = requireNonNull(lane.dispatcher().run(statement).rows())) {
            return rows.columns();
          }
        });
  }

  /** The text that an {@code EXECUTE} stands for, or any other statement as it is. */
  public String expand(String sql) {
    return inspect(
        lane ->
            StatementParser.parse(SourceText.of(sql)).statement() instanceof Statement.Execute named
                ? prepared.textOf(named, lane.runner())
                : sql);
  }

  /** What kind of statement this is. It does not run. */
  public Command command(String sql) {
    return inspect(lane -> Command.of(resolve(sql, lane)));
  }

  /**
   * The types of a statement's parameters, as DuckDB spells them, or null where nothing tells.
   *
   * @param declared one for each parameter: its type, or null to have it worked out
   */
  public List<@Nullable String> parameterTypes(Template template, List<@Nullable String> declared) {
    return declared.stream().allMatch(Objects::nonNull)
        ? declared
        : inspect(lane -> new ParameterTypes(lane.context(), declared).of(template));
  }

  /** Stops the running statement, which then changes nothing. Later ones run as usual. */
  public void cancel() {
    activity.cancel();
  }

  /** Whether the running statement was cancelled or is out of time. Any thread may ask. */
  public boolean isStopped() {
    return activity.isStopped();
  }

  public String schema() {
    return settings.schema();
  }

  public ZoneId timeZone() {
    return ZoneId.of(settings.timeZone());
  }

  /** Changes a setting as {@code SET} does, or restores it for null, outside the history. */
  public void set(String name, @Nullable String value) {
    var unused = inspect(lane -> lane.dispatcher().run(new Statement.SetSetting(name, value)));
  }

  /** The settings that {@code SHOW ALL} lists. */
  public Map<String, String> settings() {
    return SettingStatements.values(settings);
  }

  /** While this is on, statements that would change the warehouse are refused. */
  public void setReadOnly(boolean readOnly) {
    this.readOnly = readOnly;
  }

  /** Forgets what {@code PREPARE} has named. */
  public void deallocateAll() {
    prepared.clear();
  }

  /** From now on, this session's statements do not appear in {@code sys.queries}. */
  public void keepOutOfHistory() {
    keepsHistory = false;
  }

  /** Gives this session a {@code pg_catalog} and an {@code information_schema}. */
  public void useCatalogTables(CatalogTables tables) {
    this.catalogTables = tables;
  }

  /** For work on views outside statements. It checks no rights, and {@link #cancel} stops it. */
  public AnalyticalViews views() {
    return startWork().context().views();
  }

  /** Verifies every table and view, and may rebuild the faulty views. It checks no rights. */
  public void check(boolean repair, Consumer<Finding> findings) {
    new WarehouseCheck(engine.store(), startWork().runner()).run(repair, findings);
  }

  /** Reads something from the list of what the warehouse holds. */
  public <T> T readInventory(Function<Inventory, T> reader) {
    return inspect(lane -> reader.apply(lane.inventory()));
  }

  /** As {@link Inventory#relations}. */
  public Map<String, List<String>> relations() {
    return readInventory(Inventory::relations);
  }

  @Override
  public void close() {
    engine.watchdog().remove(activity);
    lanes.close();
  }

  private Result run(String typed, Function<Execution, Statement> parser) {
    Lane lane = startWork();
    Execution execution =
        new Execution(
            typed,
            client == null ? null : client.name(),
            settings,
            keepsHistory ? engine.history() : null,
            activity,
            lane.runner());
    try {
      Statement statement = prepared.resolve(parser.apply(execution), lane.runner());
      Command command = Command.of(statement);
      authorize(statement, command, lane);
      Outcome outcome =
          Cancellation.watch(activity::isStopped, () -> lane.dispatcher().run(statement));
      Result result = new Result(command, outcome, execution);
      lane.hold(result);
      return result;
    } catch (RuntimeException | StackOverflowError failure) {
      throw execution.fail(failure);
    }
  }

  private Statement resolve(String sql, Lane lane) {
    return prepared.resolve(StatementParser.parse(SourceText.of(sql)).statement(), lane.runner());
  }

  private void authorize(Statement statement, Command command, Lane lane) {
    if (client != null) {
      client.authorize(statement, command, lane.runner());
    }
    if (readOnly && command.effect() == Command.Effect.CHANGES_WAREHOUSE) {
      throw new TarnException(
          ErrorCode.PERMISSION_DENIED, "Cannot run %s in a read-only transaction", command.words());
    }
  }

  /** Does work that is no statement of its own, with the same limits as one. */
  private <T> T inspect(Function<Lane, T> work) {
    Lane lane = startWork();
    try {
      if (client != null) {
        var unused = client.account();
      }
      return work.apply(lane);
    } catch (RuntimeException failure) {
      throw activity.explain(TarnException.from(failure));
    } finally {
      activity.end(lane.runner());
    }
  }

  private boolean maySee(QueryLog.Entry statement) {
    return client == null || client.account().maySee(statement);
  }

  private Lane startWork() {
    Lane lane = lanes.free();
    activity.end(lane.runner());
    lane.runner().resume();
    activity.begin(lane.runner(), settings.statementTimeout());
    return lane;
  }
}
