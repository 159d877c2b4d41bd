package dev.tarn.engine.parse;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.store.Maintenance;
import dev.tarn.core.table.KuduProperties;
import dev.tarn.core.table.Names;
import dev.tarn.engine.parse.SqlParser.AlterTableContext;
import dev.tarn.engine.parse.SqlParser.AssignmentContext;
import dev.tarn.engine.parse.SqlParser.CheckpointContext;
import dev.tarn.engine.parse.SqlParser.ClauseContext;
import dev.tarn.engine.parse.SqlParser.CreateAnalyticalViewContext;
import dev.tarn.engine.parse.SqlParser.CreateSchemaContext;
import dev.tarn.engine.parse.SqlParser.CreateTableContext;
import dev.tarn.engine.parse.SqlParser.CreateViewContext;
import dev.tarn.engine.parse.SqlParser.DeleteContext;
import dev.tarn.engine.parse.SqlParser.DescribeContext;
import dev.tarn.engine.parse.SqlParser.DescribeQueryContext;
import dev.tarn.engine.parse.SqlParser.DropAnalyticalViewContext;
import dev.tarn.engine.parse.SqlParser.DropBehaviorContext;
import dev.tarn.engine.parse.SqlParser.DropSchemaContext;
import dev.tarn.engine.parse.SqlParser.DropTableContext;
import dev.tarn.engine.parse.SqlParser.DropViewContext;
import dev.tarn.engine.parse.SqlParser.ExplainContext;
import dev.tarn.engine.parse.SqlParser.IfExistsContext;
import dev.tarn.engine.parse.SqlParser.InsertContext;
import dev.tarn.engine.parse.SqlParser.NameContext;
import dev.tarn.engine.parse.SqlParser.OptimizeContext;
import dev.tarn.engine.parse.SqlParser.PatternContext;
import dev.tarn.engine.parse.SqlParser.QualifiedNameContext;
import dev.tarn.engine.parse.SqlParser.QueryContext;
import dev.tarn.engine.parse.SqlParser.RecommendContext;
import dev.tarn.engine.parse.SqlParser.RefreshViewContext;
import dev.tarn.engine.parse.SqlParser.RefreshViewsContext;
import dev.tarn.engine.parse.SqlParser.RelationsContext;
import dev.tarn.engine.parse.SqlParser.ResetContext;
import dev.tarn.engine.parse.SqlParser.ReturningContext;
import dev.tarn.engine.parse.SqlParser.SequenceBoundsContext;
import dev.tarn.engine.parse.SqlParser.SetContext;
import dev.tarn.engine.parse.SqlParser.ShowAnalyticalViewsContext;
import dev.tarn.engine.parse.SqlParser.ShowCreateContext;
import dev.tarn.engine.parse.SqlParser.ShowPartitionsContext;
import dev.tarn.engine.parse.SqlParser.ShowSchemasContext;
import dev.tarn.engine.parse.SqlParser.ShowSettingContext;
import dev.tarn.engine.parse.SqlParser.ShowTablesContext;
import dev.tarn.engine.parse.SqlParser.StatementContext;
import dev.tarn.engine.parse.SqlParser.TableElementContext;
import dev.tarn.engine.parse.SqlParser.TruncateContext;
import dev.tarn.engine.parse.SqlParser.UpdateContext;
import dev.tarn.engine.parse.SqlParser.UseContext;
import dev.tarn.engine.parse.SqlParser.VacuumContext;
import dev.tarn.engine.parse.SqlParser.WhereContext;
import dev.tarn.engine.parse.SqlParser.WithContext;
import dev.tarn.engine.statement.ColumnDefinition;
import dev.tarn.engine.statement.Layout;
import dev.tarn.engine.statement.NamePattern;
import dev.tarn.engine.statement.ObjectKind;
import dev.tarn.engine.statement.ObjectName;
import dev.tarn.engine.statement.RowSource;
import dev.tarn.engine.statement.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Turns a parse tree into a {@link Statement}. */
final class StatementBuilder extends SqlParserBaseVisitor<Statement> {
  private static final String DATABASE = "tarn";

  private final Tokens tokens;

  StatementBuilder(Tokens tokens) {
    this.tokens = tokens;
  }

  @Override
  public Statement visitCreateTable(CreateTableContext rule) {
    if (rule.REPLACE() != null) {
      throw unsupported(rule.REPLACE().getSymbol(), "OR REPLACE", "drop the table first");
    }
    LayoutBuilder layout = new LayoutBuilder(tokens);
    List<ColumnDefinition> columns = new ArrayList<>();
    for (TableElementContext element : rule.tableElement()) {
      if (element.primaryKey() != null) {
        layout.addKey(element.primaryKey());
      } else {
        columns.add(new ColumnBuilder(tokens).column(element.columnDefinition(), layout::addKey));
      }
    }
    for (ClauseContext clause : rule.clause()) {
      if (clause.SEQUENCE() != null) {
        throw unsupported(clause.start, "SEQUENCE COLUMN on a table", "it is for analytical views");
      }
      layout.add(clause);
    }
    if (columns.isEmpty() && rule.query() == null && rule.EXTERNAL() == null) {
      throw new StatementFault(
          ErrorCode.SYNTAX_ERROR, rule.stop, "A table needs a list of columns, or AS and a query");
    }
    return new Statement.CreateTable(
        name(rule.qualifiedName()),
        rule.ifNotExists() != null,
        columns,
        rule.EXTERNAL() == null ? layout.build() : external(layout.build()),
        rule.query() == null ? null : query(rule.query()));
  }

  @Override
  public Statement visitAlterTable(AlterTableContext rule) {
    return new Statement.AlterTable(
        name(rule.qualifiedName()), new TableChangeBuilder(tokens).visit(rule.alteration()));
  }

  @Override
  public Statement visitDropTable(DropTableContext rule) {
    return drop(ObjectKind.TABLE, rule);
  }

  @Override
  public Statement visitDropView(DropViewContext rule) {
    return drop(ObjectKind.VIEW, rule);
  }

  @Override
  public Statement visitDropAnalyticalView(DropAnalyticalViewContext rule) {
    return drop(ObjectKind.ANALYTICAL_VIEW, rule);
  }

  @Override
  public Statement visitTruncate(TruncateContext rule) {
    return new Statement.Truncate(name(rule.qualifiedName()), rule.ifExists() != null);
  }

  @Override
  public Statement visitCreateSchema(CreateSchemaContext rule) {
    return new Statement.CreateSchema(schema(rule.name()), rule.ifNotExists() != null);
  }

  @Override
  public Statement visitDropSchema(DropSchemaContext rule) {
    return new Statement.DropSchema(schema(rule.name()), rule.ifExists() != null, cascades(rule));
  }

  @Override
  public Statement visitCreateView(CreateViewContext rule) {
    return new Statement.CreateView(
        name(rule.qualifiedName()),
        rule.REPLACE() != null,
        rule.ifNotExists() != null,
        new LayoutBuilder(tokens).columns(rule.columnList()),
        query(rule.query()));
  }

  @Override
  public Statement visitCreateAnalyticalView(CreateAnalyticalViewContext rule) {
    LayoutBuilder layout = new LayoutBuilder(tokens);
    rule.clause().forEach(layout::add);
    Optional<ClauseContext> sequence =
        rule.clause().stream().filter(clause -> clause.SEQUENCE() != null).findFirst();
    return new Statement.CreateAnalyticalView(
        name(rule.qualifiedName()),
        rule.ifNotExists() != null,
        layout.build(),
        sequence.map(clause -> Tokens.name(clause.sequenceColumn)).orElse(null),
        sequence
            .map(ClauseContext::NUMBER)
            .map(step -> LayoutBuilder.wholeNumber(step, Long.MAX_VALUE))
            .orElse(null),
        query(rule.query()));
  }

  @Override
  public Statement visitRefreshView(RefreshViewContext rule) {
    return new Statement.RefreshView(
        name(rule.qualifiedName()), refreshOptions(rule.FULL() != null, rule.sequenceBounds()));
  }

  @Override
  public Statement visitRefreshViews(RefreshViewsContext rule) {
    return new Statement.RefreshViews(
        rule.ALL() != null,
        pattern(rule.pattern()),
        refreshOptions(rule.FULL() != null, rule.sequenceBounds()));
  }

  @Override
  public Statement visitRecommend(RecommendContext rule) {
    return new Statement.RecommendViews();
  }

  @Override
  public Statement visitInsert(InsertContext rule) {
    return new Statement.Insert(
        with(rule.with()),
        name(rule.qualifiedName()),
        rule.UPSERT() != null || rule.REPLACE() != null,
        rule.name().stream().map(Tokens::name).toList(),
        rule.NAME() != null,
        rule.query() == null
            ? new RowSource.FromValues(List.of(List.of()))
            : new RowSourceReader(tokens).read(tokens.visible(rule.query())));
  }

  @Override
  public Statement visitUpdate(UpdateContext rule) {
    List<Statement.Assignment> assignments = new ArrayList<>();
    for (AssignmentContext assignment : rule.assignment()) {
      String value = tokens.sql(assignment.expression());
      assignments.add(
          new Statement.Assignment(
              Tokens.name(assignment.column), value.equalsIgnoreCase("DEFAULT") ? null : value));
    }
    return new Statement.Update(selection(rule), assignments);
  }

  @Override
  public Statement visitDelete(DeleteContext rule) {
    return new Statement.Delete(selection(rule));
  }

  @Override
  public Statement visitCheckpoint(CheckpointContext rule) {
    return maintain(rule.qualifiedName(), new Maintenance.Checkpoint());
  }

  @Override
  public Statement visitVacuum(VacuumContext rule) {
    return maintain(rule.qualifiedName(), new Maintenance.Vacuum());
  }

  @Override
  public Statement visitOptimize(OptimizeContext rule) {
    if (rule.DELETES() == null) {
      return maintain(rule.qualifiedName(), new Maintenance.Optimize());
    }
    Map<String, String> options = LayoutBuilder.properties(rule.properties());
    String granularity = options.remove("delete-granularity");
    if (!options.isEmpty()) {
      throw new StatementFault(
          ErrorCode.INVALID_PROPERTY,
          rule.properties().start,
          "OPTIMIZE has no option '%s': its only one is 'delete-granularity'",
          options.keySet().iterator().next());
    }
    return maintain(rule.qualifiedName(), new Maintenance.OptimizeDeletes(granularity));
  }

  @Override
  public Statement visitShowSchemas(ShowSchemasContext rule) {
    return new Statement.ShowSchemas();
  }

  @Override
  public Statement visitShowTables(ShowTablesContext rule) {
    return new Statement.ShowTables(
        rule.ALL() != null,
        rule.name() == null ? null : schema(rule.name()),
        pattern(rule.pattern()));
  }

  @Override
  public Statement visitShowAnalyticalViews(ShowAnalyticalViewsContext rule) {
    return new Statement.ShowAnalyticalViews(pattern(rule.pattern()));
  }

  @Override
  public Statement visitShowCreate(ShowCreateContext rule) {
    return new Statement.ShowCreate(name(rule.qualifiedName()));
  }

  @Override
  public Statement visitShowPartitions(ShowPartitionsContext rule) {
    return new Statement.ShowPartitions(name(rule.qualifiedName()));
  }

  @Override
  public Statement visitDescribe(DescribeContext rule) {
    return new Statement.Describe(name(rule.qualifiedName()));
  }

  @Override
  public Statement visitDescribeQuery(DescribeQueryContext rule) {
    return new Statement.DescribeQuery(query(rule.query()));
  }

  @Override
  public Statement visitExplain(ExplainContext rule) {
    if (rule.ANALYZE() != null) {
      throw unsupported(
          rule.ANALYZE().getSymbol(), "EXPLAIN ANALYZE", "sys.queries has each query's time");
    }
    return new Statement.Explain(query(rule.query()));
  }

  @Override
  public Statement visitUse(UseContext rule) {
    return new Statement.SetSetting("schema", schema(rule.name()));
  }

  @Override
  public Statement visitSet(SetContext rule) {
    return new Statement.SetSetting(
        setting(rule.name()),
        rule.settingValue() == null ? null : Tokens.value(rule.settingValue()));
  }

  @Override
  public Statement visitReset(ResetContext rule) {
    return new Statement.SetSetting(setting(rule.name()), null);
  }

  @Override
  public Statement visitShowSetting(ShowSettingContext rule) {
    return new Statement.ShowSetting(rule.ALL() != null ? null : setting(rule.name()));
  }

  static StatementFault unsupported(Token token, String what, String remedy) {
    return new StatementFault(
        ErrorCode.NOT_SUPPORTED, token, "%s is not supported: %s", what, remedy);
  }

  private static Layout external(Layout layout) {
    Map<String, String> properties = new LinkedHashMap<>(layout.properties());
    properties.put(KuduProperties.EXTERNAL, "true");
    return new Layout(
        layout.primaryKey(),
        layout.hashLevels(),
        layout.range(),
        layout.fields(),
        layout.storage(),
        properties);
  }

  private String query(QueryContext rule) {
    List<Token> words = tokens.visible(rule);
    if (StatementParser.isOwnStatement(words)) {
      throw new StatementFault(
          ErrorCode.SYNTAX_ERROR, rule.start, "Expected a query, but found another statement");
    }
    return tokens.sql(rule);
  }

  private Statement.Selection selection(StatementContext rule) {
    ReturningContext returning = child(rule, ReturningContext.class);
    if (returning != null) {
      throw RowSourceReader.returningUnsupported(returning.start);
    }
    NameContext alias = child(rule, NameContext.class);
    WhereContext where = child(rule, WhereContext.class);
    return new Statement.Selection(
        with(child(rule, WithContext.class)),
        name(rule.getRuleContext(QualifiedNameContext.class, 0)),
        alias == null ? null : Tokens.name(alias),
        tokens.optionalSql(child(rule, RelationsContext.class)),
        where == null ? null : tokens.sql(where.condition()));
  }

  private String with(@Nullable WithContext rule) {
    return rule == null ? "" : tokens.sql(rule) + " ";
  }

  private Statement.RefreshOptions refreshOptions(boolean full, SequenceBoundsContext bounds) {
    return new Statement.RefreshOptions(
        full, tokens.optionalSql(bounds.lowest), tokens.optionalSql(bounds.highest));
  }

  private static Statement drop(ObjectKind kind, StatementContext rule) {
    return new Statement.Drop(
        kind,
        name(rule.getRuleContext(QualifiedNameContext.class, 0)),
        child(rule, IfExistsContext.class) != null,
        cascades(rule));
  }

  private static boolean cascades(StatementContext rule) {
    DropBehaviorContext behavior = child(rule, DropBehaviorContext.class);
    return behavior != null && behavior.CASCADE() != null;
  }

  private static Statement maintain(@Nullable QualifiedNameContext table, Maintenance work) {
    return new Statement.Maintain(table == null ? null : name(table), work);
  }

  private static NamePattern pattern(@Nullable PatternContext rule) {
    return rule == null ? NamePattern.ANY : new NamePattern(Tokens.value(rule.string()));
  }

  private static String setting(@Nullable NameContext name) {
    return name == null ? "timezone" : Names.fold(Tokens.name(name));
  }

  private static String schema(NameContext name) {
    return Names.fold(Tokens.name(name));
  }

  private static ObjectName name(QualifiedNameContext rule) {
    List<String> parts = rule.name().stream().map(Tokens::name).toList();
    int count = parts.size();
    if (count > 3 || (count == 3 && !Names.same(parts.get(0), DATABASE))) {
      throw new StatementFault(
          ErrorCode.SYNTAX_ERROR,
          rule.start,
          "%s has too many parts: write table or schema.table",
          rule.getText());
    }
    return new ObjectName(count == 1 ? null : parts.get(count - 2), parts.get(count - 1));
  }

  private static <T extends ParserRuleContext> @Nullable T child(
      ParserRuleContext rule, Class<T> type) {
    return rule.getRuleContext(type, 0);
  }
}
