package dev.tarn.engine.ddl;

import dev.tarn.core.change.Operation;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Maintenance;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.Alteration;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.KuduProperties;
import dev.tarn.core.table.Partitioning.RangeLevel;
import dev.tarn.core.table.Partitioning.RangePartition;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.core.type.DataType;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.engine.context.Outcome;
import dev.tarn.engine.context.StatementContext;
import dev.tarn.engine.convert.SourceQuery;
import dev.tarn.engine.dml.Inserts;
import dev.tarn.engine.dml.RowLoader;
import dev.tarn.engine.statement.ColumnDefinition;
import dev.tarn.engine.statement.Layout;
import dev.tarn.engine.statement.Statement;
import dev.tarn.engine.statement.TableChange;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Creates, alters and maintains tables. The store judges whether a definition is valid. */
public final class TableStatements {
  private final StatementContext context;
  private final Definitions definitions;

  public TableStatements(StatementContext context) {
    this.context = context;
    this.definitions = new Definitions(context);
  }

  public Outcome create(Statement.CreateTable create) {
    TableName name = context.resolve(create.name());
    if (!context.isFree(name, create.ifNotExists())) {
      return Outcome.DONE;
    }
    Outcome outcome = Outcome.DONE;
    if (create.query() == null) {
      context.store().create(name, definitions.table(create.columns(), create.layout()));
    } else {
      outcome = createFromQuery(name, create, create.query());
    }
    definitions.noticeIgnoredOptions(create.columns());
    definitions.noticeStorage(name);
    return outcome;
  }

  public Outcome alter(Statement.AlterTable alter) {
    Table table = context.table(alter.name());
    try (TableWriter writer = table.writer()) {
      if (alter.change() instanceof TableChange.Direct direct) {
        // Asking for the definition would need the cluster, whose address this may correct.
        if (direct.alteration() instanceof Alteration.SetProperties set) {
          checkProperties(table, set.properties());
        }
        writer.alter(direct.alteration());
      } else {
        alteration(alter.change(), table.name(), writer.definition()).ifPresent(writer::alter);
      }
    }
    return Outcome.DONE;
  }

  /** Without a name, it passes over other engines' tables and those that are dropped meanwhile. */
  public Outcome maintain(Statement.Maintain maintain) {
    if (maintain.table() != null) {
      maintain(context.stored(context.resolve(maintain.table())), maintain.maintenance());
      return Outcome.DONE;
    }
    for (Table table : context.store().ownTables()) {
      try {
        maintain(table, maintain.maintenance());
      } catch (TarnException failure) {
        if (context.store().table(table.name()).map(Table::id).equals(Optional.of(table.id()))) {
          throw failure;
        }
      }
    }
    return Outcome.DONE;
  }

  private static void maintain(Table table, Maintenance maintenance) {
    try (TableWriter writer = table.writer()) {
      writer.maintain(maintenance);
    }
  }

  private Outcome createFromQuery(TableName name, Statement.CreateTable create, String query) {
    List<ResultColumn> result = context.columnsOf(query);
    List<ColumnDefinition> columns =
        create.columns().isEmpty()
            ? result.stream().map(TableStatements::columnFor).toList()
            : create.columns();
    TableDefinition definition = definitions.table(columns, create.layout());
    Inserts.requireWidth("The query", result.size(), definition.schema().columns());
    try (TableWriter writer = context.store().createOnCommit(name, definition)) {
      List<Column> targets = writer.definition().schema().columns();
      return new RowLoader(context, writer)
          .load(SourceQuery.of(query, result), targets, Operation.INSERT, "create");
    }
  }

  private static ColumnDefinition columnFor(ResultColumn column) {
    DataType type =
        column
            .storableType()
            .orElseThrow(
                () ->
                    new TarnException(
                        ErrorCode.INVALID_DEFINITION,
                        "Column %s is of type %s, which a table cannot store: cast it, to JSON or"
                            + " STRING for example",
                        column.name(),
                        column.type()));
    return new ColumnDefinition(column.name(), type, true, null, List.of());
  }

  /** Empty if there is nothing to do. */
  private Optional<Alteration> alteration(
      TableChange change, TableName name, TableDefinition table) {
    if (change instanceof TableChange.AddColumns add) {
      List<Alteration.AddColumn> added =
          add.columns().stream()
              .filter(column -> !add.ifNotExists() || table.schema().find(column.name()).isEmpty())
              .map(this::addition)
              .toList();
      return added.isEmpty() ? Optional.empty() : Optional.of(new Alteration.AddColumns(added));
    }
    if (change instanceof TableChange.DropColumn drop) {
      boolean missing = table.schema().find(drop.name()).isEmpty();
      return missing && drop.ifExists()
          ? Optional.empty()
          : Optional.of(new Alteration.DropColumn(drop.name()));
    }
    if (change instanceof TableChange.AddRange add) {
      return Optional.of(
          new Alteration.AddRange(range(add.range(), name, table), add.ifNotExists()));
    }
    TableChange.DropRange drop = (TableChange.DropRange) change;
    return Optional.of(new Alteration.DropRange(range(drop.range(), name, table), drop.ifExists()));
  }

  private static void checkProperties(Table table, Map<String, String> properties) {
    Definitions.checkProperties(properties);
    for (String property : List.of(KuduProperties.MASTERS, KuduProperties.TABLE_NAME)) {
      if (properties.containsKey(property) && !KuduProperties.isInCluster(table.definition())) {
        throw new TarnException(
            ErrorCode.NOT_SUPPORTED,
            "'%s' cannot move %s to a Kudu cluster: copy it with CREATE TABLE ... STORED AS KUDU AS",
            property,
            table.name());
      }
    }
  }

  private Alteration.AddColumn addition(ColumnDefinition column) {
    definitions.noticeIgnoredOptions(List.of(column));
    return new Alteration.AddColumn(
        column.name(), column.type(), column.nullable(), definitions.defaultValue(column));
  }

  private RangePartition range(Layout.Range range, TableName name, TableDefinition table) {
    RangeLevel level = table.partitioning().range();
    if (level == null) {
      throw new TarnException(
          ErrorCode.INVALID_DEFINITION,
          "%s has no range partitions: they need PARTITION BY RANGE when the table is created",
          name);
    }
    return definitions.ranges(List.of(range), level.columns(), table.schema()).get(0);
  }
}
