package dev.tarn.engine;

import static java.util.Objects.requireNonNull;

import dev.tarn.engine.access.UserStatements;
import dev.tarn.engine.context.Outcome;
import dev.tarn.engine.context.StatementContext;
import dev.tarn.engine.ddl.CatalogStatements;
import dev.tarn.engine.ddl.TableStatements;
import dev.tarn.engine.ddl.ViewStatements;
import dev.tarn.engine.dml.Inserts;
import dev.tarn.engine.dml.Updates;
import dev.tarn.engine.query.QueryResult;
import dev.tarn.engine.statement.Statement;
import dev.tarn.engine.system.AdviceList;
import dev.tarn.engine.system.Inventory;
import dev.tarn.engine.system.PartitionList;
import dev.tarn.engine.system.SettingStatements;
import dev.tarn.engine.system.ShowStatements;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** Hands each kind of statement to the code that runs it. */
final class Dispatcher {
  private final Map<Class<?>, Function<Statement, Outcome>> handlers = new HashMap<>();

  Dispatcher(
      StatementContext context,
      Inventory inventory,
      AdviceList advice,
      Engine engine,
      PreparedStatements prepared) {
    on(
        Statement.Query.class,
        query -> {
          QueryResult result = context.runner().run(query.sql());
          return Outcome.of(result, result.views());
        });

    Updates updates = new Updates(context);
    on(Statement.Insert.class, new Inserts(context, engine.sharedCommits())::run);
    on(Statement.Update.class, updates::update);
    on(Statement.Delete.class, updates::delete);
    on(Statement.Truncate.class, updates::truncate);

    TableStatements tables = new TableStatements(context);
    on(Statement.CreateTable.class, tables::create);
    on(Statement.AlterTable.class, tables::alter);
    on(Statement.Maintain.class, tables::maintain);

    CatalogStatements objects = new CatalogStatements(context);
    on(Statement.CreateSchema.class, objects::createSchema);
    on(Statement.DropSchema.class, objects::dropSchema);
    on(Statement.CreateView.class, objects::createView);
    on(Statement.Drop.class, objects::drop);

    ViewStatements views = new ViewStatements(context);
    on(Statement.CreateAnalyticalView.class, views::create);
    on(Statement.RefreshView.class, views::refreshOne);
    on(Statement.RefreshViews.class, views::refreshMany);

    ShowStatements show = new ShowStatements(context, inventory);
    on(Statement.Explain.class, show::explain);
    on(Statement.Describe.class, show::describe);
    on(Statement.DescribeQuery.class, show::describeQuery);
    on(Statement.ShowSchemas.class, statement -> show.schemas());
    on(Statement.ShowTables.class, show::tables);
    on(Statement.ShowAnalyticalViews.class, show::analyticalViews);
    on(Statement.RecommendViews.class, statement -> advice.show());
    on(Statement.ShowCreate.class, show::createStatement);
    on(Statement.ShowPartitions.class, new PartitionList(context)::show);

    UserStatements users = new UserStatements(engine.accounts());
    on(Statement.CreateUser.class, users::create);
    on(Statement.AlterUser.class, users::alter);
    on(Statement.DropUser.class, users::drop);

    on(Statement.Prepare.class, prepared::prepare);
    on(Statement.Deallocate.class, prepared::deallocate);

    SettingStatements settings = new SettingStatements(context);
    on(Statement.SetSetting.class, settings::set);
    on(Statement.ShowSetting.class, settings::show);
  }

  Outcome run(Statement statement) {
    return requireNonNull(handlers.get(statement.getClass()), "no handler").apply(statement);
  }

  private <S extends Statement> void on(Class<S> kind, Function<S, Outcome> handler) {
    handlers.put(kind, statement -> handler.apply(kind.cast(statement)));
  }
}
