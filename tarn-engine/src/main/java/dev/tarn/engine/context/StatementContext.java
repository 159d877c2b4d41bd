package dev.tarn.engine.context;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.PlainView;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.core.table.Ddl;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.Rows;
import dev.tarn.engine.query.QueryRunner;
import dev.tarn.engine.relation.SessionSettings;
import dev.tarn.engine.relation.SystemTables;
import dev.tarn.engine.statement.ObjectKind;
import dev.tarn.engine.statement.ObjectName;
import dev.tarn.engine.view.AnalyticalViews;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * What a session lends to the statements that it runs.
 *
 * @param notices takes remarks for the user that are not errors
 */
public record StatementContext(
    Store store, QueryRunner runner, AnalyticalViews views, Consumer<String> notices) {

  public SessionSettings settings() {
    return runner.settings();
  }

  public TableName resolve(ObjectName name) {
    return name.resolve(settings().schema());
  }

  public void notice(String message) {
    notices.accept(message);
  }

  /** A query's result columns. It has to run only if they depend on the data, as a PIVOT's may. */
  public List<ResultColumn> columnsOf(String query) {
    List<ResultColumn> columns = runner.describe(query);
    if (columns.stream().noneMatch(column -> column.type().equals("UNKNOWN"))) {
      return columns;
    }
    try (Rows rows = runner.run(query)) {
      return rows.columns();
    }
  }

  /** What the name stands for, if anything. */
  public Optional<ObjectKind> kindOf(TableName name) {
    return store
        .table(name)
        .map(StatementContext::kindOf)
        .or(() -> plainView(name).map(view -> ObjectKind.VIEW));
  }

  public ObjectKind existingKind(TableName name) {
    return kindOf(name).orElseThrow(() -> notFound(ObjectKind.TABLE, name));
  }

  public static ObjectKind kindOf(Table table) {
    return AnalyticalViews.isView(table) ? ObjectKind.ANALYTICAL_VIEW : ObjectKind.TABLE;
  }

  public Optional<PlainView> plainView(TableName name) {
    return store.plainViews().stream().filter(view -> view.name().equals(name)).findFirst();
  }

  /** Resolves a name that must stand for the given kind of object. */
  public TableName require(ObjectKind kind, ObjectName written) {
    TableName name = resolve(written);
    refuseSystemSchema(name.schema());
    ObjectKind actual = kindOf(name).orElseThrow(() -> notFound(kind, name));
    if (actual != kind) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED,
          "%s is %s, and this statement is for %s%s",
          name,
          actual.phrase(),
          kind.phrase(),
          kind == ObjectKind.TABLE ? ": a view's rows follow from its query" : "");
    }
    return name;
  }

  /** A table whose rows and definition users may change. */
  public Table table(ObjectName name) {
    TableName resolved = resolve(name);
    refuseSystemSchema(resolved.schema());
    return store
        .table(resolved)
        .filter(table -> kindOf(table) == ObjectKind.TABLE)
        .orElseGet(() -> stored(require(ObjectKind.TABLE, name)));
  }

  /** A table, or the one that holds an analytical view. */
  public Table stored(TableName name) {
    return store.table(name).orElseThrow(() -> notFound(ObjectKind.TABLE, name));
  }

  /** Whether to go on and create an object: false if it exists and may, with a notice. */
  public boolean isFree(TableName name, boolean ifNotExists) {
    refuseSystemSchema(name.schema());
    requireSchema(name.schema());
    Optional<ObjectKind> kind = kindOf(name);
    if (kind.isEmpty()) {
      return true;
    }
    if (!ifNotExists) {
      throw new TarnException(
          ErrorCode.ALREADY_EXISTS,
          "%s already exists as %s: drop it first, or choose another name",
          name,
          kind.get().phrase());
    }
    notice(name + " already exists, and is left as it is");
    return false;
  }

  public void requireSchema(String schema) {
    if (!schema.equals(SystemTables.SCHEMA) && !store.schemas().contains(schema)) {
      throw new TarnException(
          ErrorCode.SCHEMA_NOT_FOUND,
          "There is no schema %s: create it with CREATE SCHEMA %s",
          schema,
          Ddl.name(schema));
    }
  }

  public static void refuseSystemSchema(String schema) {
    if (schema.equals(SystemTables.SCHEMA)) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED, "The schema %s is Tarn's own, and can only be read", schema);
    }
  }

  private static TarnException notFound(ObjectKind kind, TableName name) {
    return switch (kind) {
      case TABLE ->
          new TarnException(
              ErrorCode.TABLE_NOT_FOUND, "There is no table %s: see SHOW TABLES", name);
      case VIEW ->
          new TarnException(ErrorCode.VIEW_NOT_FOUND, "There is no view %s: see SHOW TABLES", name);
      case ANALYTICAL_VIEW ->
          new TarnException(
              ErrorCode.VIEW_NOT_FOUND,
              "There is no analytical view %s: see SHOW ANALYTICAL VIEWS",
              name);
    };
  }
}
