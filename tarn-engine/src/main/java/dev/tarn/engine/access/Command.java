package dev.tarn.engine.access;

import dev.tarn.core.store.Maintenance;
import dev.tarn.engine.account.Role;
import dev.tarn.engine.statement.Statement;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A kind of statement, as rights and protocols see it.
 *
 * @param words its first words, such as {@code CREATE TABLE}
 * @param role what a client needs to run it; null if none may
 */
public record Command(String words, @Nullable Role role, Effect effect) {
  /** What running a statement does. */
  public enum Effect {
    RETURNS_ROWS,
    CHANGES_SESSION,
    CHANGES_WAREHOUSE
  }

  private static final Command SHOW = reading("SHOW");

  /** A statement that is missing here is for local sessions alone. */
  private static final Map<Class<?>, Command> KNOWN =
      Map.ofEntries(
          Map.entry(Statement.Query.class, reading("SELECT")),
          Map.entry(Statement.Explain.class, reading("EXPLAIN")),
          Map.entry(Statement.Describe.class, SHOW),
          Map.entry(Statement.DescribeQuery.class, SHOW),
          Map.entry(Statement.ShowSchemas.class, SHOW),
          Map.entry(Statement.ShowTables.class, SHOW),
          Map.entry(Statement.ShowAnalyticalViews.class, SHOW),
          Map.entry(Statement.ShowCreate.class, SHOW),
          Map.entry(Statement.ShowPartitions.class, SHOW),
          Map.entry(Statement.ShowSetting.class, SHOW),
          Map.entry(Statement.RecommendViews.class, SHOW),
          Map.entry(Statement.SetSetting.class, ofSession("SET")),
          Map.entry(Statement.Prepare.class, ofSession("PREPARE")),
          Map.entry(Statement.Deallocate.class, ofSession("DEALLOCATE")),
          Map.entry(Statement.Insert.class, writing("INSERT")),
          Map.entry(Statement.Update.class, writing("UPDATE")),
          Map.entry(Statement.Delete.class, writing("DELETE")),
          Map.entry(Statement.Truncate.class, writing("TRUNCATE TABLE")),
          Map.entry(Statement.CreateTable.class, writing("CREATE TABLE")),
          Map.entry(Statement.AlterTable.class, writing("ALTER TABLE")),
          Map.entry(Statement.CreateSchema.class, writing("CREATE SCHEMA")),
          Map.entry(Statement.DropSchema.class, writing("DROP SCHEMA")),
          Map.entry(Statement.CreateView.class, writing("CREATE VIEW")),
          Map.entry(Statement.CreateAnalyticalView.class, writing("CREATE ANALYTICAL VIEW")),
          Map.entry(Statement.RefreshView.class, writing("REFRESH")),
          Map.entry(Statement.RefreshViews.class, writing("REFRESH")),
          Map.entry(Statement.CreateUser.class, managing("CREATE USER")),
          Map.entry(Statement.AlterUser.class, managing("ALTER USER")),
          Map.entry(Statement.DropUser.class, managing("DROP USER")));

  public static Command of(Statement statement) {
    if (statement instanceof Statement.Drop drop) {
      return writing("DROP " + drop.kind().keywords());
    }
    if (statement instanceof Statement.Maintain maintain) {
      Maintenance work = maintain.maintenance();
      if (work instanceof Maintenance.Checkpoint) {
        return writing("CHECKPOINT");
      }
      return writing(work instanceof Maintenance.Vacuum ? "VACUUM" : "OPTIMIZE");
    }
    Command known = KNOWN.get(statement.getClass());
    return known != null
        ? known
        : new Command(statement.getClass().getSimpleName(), null, Effect.CHANGES_WAREHOUSE);
  }

  private static Command reading(String words) {
    return new Command(words, Role.READER, Effect.RETURNS_ROWS);
  }

  private static Command ofSession(String words) {
    return new Command(words, Role.READER, Effect.CHANGES_SESSION);
  }

  private static Command writing(String words) {
    return new Command(words, Role.WRITER, Effect.CHANGES_WAREHOUSE);
  }

  private static Command managing(String words) {
    return new Command(words, Role.ADMIN, Effect.CHANGES_WAREHOUSE);
  }
}
