package dev.tarn.engine.ddl;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.PlainView;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.core.table.TableName;
import dev.tarn.engine.context.Outcome;
import dev.tarn.engine.context.StatementContext;
import dev.tarn.engine.statement.ObjectKind;
import dev.tarn.engine.statement.Statement;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Creates schemas and plain views, and drops anything. */
public final class CatalogStatements {
  private final StatementContext context;
  private final Store store;

  public CatalogStatements(StatementContext context) {
    this.context = context;
    this.store = context.store();
  }

  public Outcome createSchema(Statement.CreateSchema create) {
    StatementContext.refuseSystemSchema(create.name());
    if (!create.ifNotExists() || !store.schemas().contains(create.name())) {
      store.createSchema(create.name());
    }
    return Outcome.DONE;
  }

  public Outcome dropSchema(Statement.DropSchema drop) {
    String schema = drop.name();
    StatementContext.refuseSystemSchema(schema);
    if (schema.equals(TableName.DEFAULT_SCHEMA)) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED, "The default schema %s stays: drop its tables instead", schema);
    }
    if (drop.ifExists() && !store.schemas().contains(schema)) {
      return Outcome.DONE;
    }
    if (drop.cascade()) {
      Stream.concat(
              store.plainViews().stream().map(PlainView::name),
              store.tables().stream().map(Table::name))
          .filter(name -> name.schema().equals(schema))
          .toList()
          .forEach(this::dropWithDependents);
    }
    store.dropSchema(schema);
    if (context.settings().schema().equals(schema)) {
      context.settings().setSchema(TableName.DEFAULT_SCHEMA);
    }
    return Outcome.DONE;
  }

  public Outcome createView(Statement.CreateView create) {
    TableName name = context.resolve(create.name());
    boolean replaces = create.orReplace() && context.plainView(name).isPresent();
    if (!replaces && !context.isFree(name, create.ifNotExists())) {
      return Outcome.DONE;
    }
    int width = context.runner().describe(create.query()).size();
    if (create.columns().size() > width) {
      throw new TarnException(
          ErrorCode.INVALID_DEFINITION,
          "%s names %d columns, but its query has only %d",
          name,
          create.columns().size(),
          width);
    }
    if (replaces && context.runner().references(create.query()).contains(name)) {
      throw new TarnException(
          ErrorCode.INVALID_DEFINITION, "%s would read from itself: give it another name", name);
    }

    PlainView view =
        new PlainView(name, create.query(), context.settings().schema(), create.columns());
    if (!context.plainView(name).equals(Optional.of(view))) {
      store.putPlainView(view);
      context
          .views()
          .dependents(name)
          .forEach(
              dependent ->
                  context.notice(
                      "The analytical view "
                          + dependent
                          + " was defined on the old "
                          + name
                          + ": see its state in sys.views"));
    }
    return Outcome.DONE;
  }

  public Outcome drop(Statement.Drop drop) {
    TableName name = context.resolve(drop.name());
    if (drop.kind() == ObjectKind.VIEW || !isDamaged(name)) {
      Optional<ObjectKind> kind = context.kindOf(name);
      if (kind.isEmpty() && drop.ifExists()) {
        return Outcome.DONE;
      }
      if (kind.isPresent() && kind.get() != drop.kind()) {
        throw new TarnException(
            ErrorCode.NOT_SUPPORTED,
            "%s is %s: use DROP %s",
            name,
            kind.get().phrase(),
            kind.get().keywords());
      }
      context.require(drop.kind(), drop.name());
    }
    if (!drop.cascade()) {
      requireNoDependents(name);
    }
    dropWithDependents(name);
    return Outcome.DONE;
  }

  /** Not even the kind of such a table is known, but there must be a way to be rid of it. */
  private boolean isDamaged(TableName name) {
    try {
      var unused = context.kindOf(name);
      return false;
    } catch (TarnException failure) {
      return failure.code() == ErrorCode.DATA_DAMAGED;
    }
  }

  private void requireNoDependents(TableName name) {
    List<TableName> dependents = context.views().dependents(name);
    if (!dependents.isEmpty()) {
      throw new TarnException(
          ErrorCode.OBJECT_IN_USE,
          "Cannot drop %s while analytical views read it (%s): add CASCADE to drop those too",
          name,
          dependents.stream().map(TableName::toString).collect(joining(", ")));
    }
  }

  private void dropWithDependents(TableName name) {
    for (TableName dependent : context.views().dependents(name)) {
      if (context.kindOf(dependent).isPresent()) {
        dropWithDependents(dependent);
        context.notice("Also dropped the analytical view " + dependent);
      }
    }
    if (isDamaged(name)) {
      store.drop(name);
      return;
    }
    context
        .kindOf(name)
        .ifPresent(
            kind -> {
              switch (kind) {
                case TABLE -> store.drop(name);
                case ANALYTICAL_VIEW -> context.views().drop(name);
                case VIEW -> store.dropPlainView(name);
              }
            });
  }
}
