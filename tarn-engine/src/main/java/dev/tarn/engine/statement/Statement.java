package dev.tarn.engine.statement;

import dev.tarn.core.store.Maintenance;
import dev.tarn.engine.account.Role;
import dev.tarn.engine.account.ScramVerifier;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A parsed statement. Queries and expressions are text in DuckDB's dialect. */
public sealed interface Statement {
  record Query(String sql) implements Statement {}

  record Explain(String query) implements Statement {}

  /**
   * {@code CREATE TABLE}.
   *
   * @param columns empty when the query gives them
   */
  record CreateTable(
      ObjectName name,
      boolean ifNotExists,
      List<ColumnDefinition> columns,
      Layout layout,
      @Nullable String query)
      implements Statement {}

  record AlterTable(ObjectName name, TableChange change) implements Statement {}

  record Truncate(ObjectName name, boolean ifExists) implements Statement {}

  record Drop(ObjectKind kind, ObjectName name, boolean ifExists, boolean cascade)
      implements Statement {}

  record CreateSchema(String name, boolean ifNotExists) implements Statement {}

  record DropSchema(String name, boolean ifExists, boolean cascade) implements Statement {}

  record CreateView(
      ObjectName name, boolean orReplace, boolean ifNotExists, List<String> columns, String query)
      implements Statement {}

  record CreateAnalyticalView(
      ObjectName name,
      boolean ifNotExists,
      Layout layout,
      @Nullable String sequenceColumn,
      @Nullable Long stepSize,
      String query)
      implements Statement {}

  record RefreshView(ObjectName name, RefreshOptions options) implements Statement {}

  /**
   * {@code REFRESH ANALYTICAL VIEWS}.
   *
   * @param all whether to look beyond the session's schema
   */
  record RefreshViews(boolean all, NamePattern pattern, RefreshOptions options)
      implements Statement {}

  /** How to refresh. The bounds on the sequence column are expressions. */
  record RefreshOptions(boolean full, @Nullable String from, @Nullable String to) {}

  record RecommendViews() implements Statement {}

  record CreateUser(String name, boolean ifNotExists, Role role, ScramVerifier verifier)
      implements Statement {}

  /** {@code ALTER USER}, which changes what is not null. */
  record AlterUser(String name, @Nullable Role role, @Nullable ScramVerifier verifier)
      implements Statement {}

  record DropUser(String name, boolean ifExists) implements Statement {}

  record Prepare(String name, String sql) implements Statement {}

  /** {@code EXECUTE}, with the SQL of each parameter's value. */
  record Execute(String name, List<String> values, boolean explain) implements Statement {}

  record Deallocate(String name) implements Statement {}

  /**
   * {@code INSERT} or {@code UPSERT}.
   *
   * @param with the {@code WITH} clause before the statement, or nothing
   * @param columns empty for all of them, in the table's order
   * @param byName whether the source's column names stand for the list
   */
  record Insert(
      String with,
      ObjectName table,
      boolean upsert,
      List<String> columns,
      boolean byName,
      RowSource source)
      implements Statement {}

  record Update(Selection selection, List<Assignment> assignments) implements Statement {}

  /** {@code column = value}, where a missing value stands for {@code DEFAULT}. */
  record Assignment(String column, @Nullable String value) {}

  record Delete(Selection selection) implements Statement {}

  /** The rows that an {@code UPDATE} or a {@code DELETE} changes. */
  record Selection(
      String with,
      ObjectName table,
      @Nullable String alias,
      @Nullable String joined,
      @Nullable String condition) {}

  /** Upkeep of one table, or of all. */
  record Maintain(@Nullable ObjectName table, Maintenance maintenance) implements Statement {}

  record ShowSchemas() implements Statement {}

  record ShowTables(boolean all, @Nullable String schema, NamePattern pattern)
      implements Statement {}

  record ShowAnalyticalViews(NamePattern pattern) implements Statement {}

  record ShowCreate(ObjectName name) implements Statement {}

  record ShowPartitions(ObjectName name) implements Statement {}

  record Describe(ObjectName name) implements Statement {}

  record DescribeQuery(String query) implements Statement {}

  /** {@code SET}, {@code USE} or {@code RESET}. A missing value restores the default. */
  record SetSetting(String name, @Nullable String value) implements Statement {}

  /** Shows one setting, or all. */
  record ShowSetting(@Nullable String name) implements Statement {}
}
