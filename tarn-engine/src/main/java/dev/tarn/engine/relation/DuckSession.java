package dev.tarn.engine.relation;

import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.DuckConnection;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.duckdb.Namespace;
import dev.tarn.duckdb.syntax.PlanFilters;
import dev.tarn.duckdb.syntax.SqlParser;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A session's hold on DuckDB: one namespace that runs queries, and one of empty stand-in tables on
 * which they are described and planned. Each starts when it is first needed.
 */
public final class DuckSession implements AutoCloseable {
  private final DuckDb duck;
  private volatile @Nullable Namespace runner;
  private @Nullable Namespace planner;
  private @Nullable PlanFilters planFilters;
  private String schema = TableName.DEFAULT_SCHEMA;
  private String timeZone = "UTC";

  public DuckSession(DuckDb duck) {
    this.duck = duck;
  }

  /** Sets what the following SQL means by an unqualified name and by a local time. */
  public void enter(String schema, String timeZone) {
    this.schema = schema;
    this.timeZone = timeZone;
  }

  public String timeZone() {
    return timeZone;
  }

  public Namespace runner() {
    Namespace namespace = runner;
    if (namespace == null) {
      namespace = new Namespace(duck);
      runner = namespace;
    }
    return entered(namespace);
  }

  public Namespace planner() {
    if (planner == null) {
      planner = new Namespace(duck.planning());
    }
    return entered(planner);
  }

  public DuckConnection connection() {
    return runner().connection();
  }

  public SqlParser parser() {
    return new SqlParser(connection());
  }

  public PlanFilters planFilters() {
    DuckConnection connection = planner().connection();
    if (planFilters == null) {
      planFilters = new PlanFilters(connection);
    }
    return planFilters;
  }

  /** May be called from any thread. */
  public void cancel() {
    Namespace namespace = runner;
    if (namespace != null) {
      namespace.connection().cancel();
    }
  }

  public void resume() {
    Stream.of(runner, planner).filter(Objects::nonNull).forEach(Namespace::startStatement);
  }

  private Namespace entered(Namespace namespace) {
    namespace.use(schema);
    namespace.setTimeZone(timeZone);
    return namespace;
  }

  @Override
  public void close() {
    try (Namespace first = runner;
        Namespace second = planner) {
      runner = null;
      planner = null;
    }
  }
}
