package dev.tarn.engine.parse;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.store.Maintenance;
import dev.tarn.engine.parse.SqlParser.CheckpointContext;
import dev.tarn.engine.parse.SqlParser.DescribeContext;
import dev.tarn.engine.parse.SqlParser.DescribeQueryContext;
import dev.tarn.engine.parse.SqlParser.ExplainContext;
import dev.tarn.engine.parse.SqlParser.NameContext;
import dev.tarn.engine.parse.SqlParser.OptimizeContext;
import dev.tarn.engine.parse.SqlParser.PatternContext;
import dev.tarn.engine.parse.SqlParser.QualifiedNameContext;
import dev.tarn.engine.parse.SqlParser.RecommendContext;
import dev.tarn.engine.parse.SqlParser.RefreshViewContext;
import dev.tarn.engine.parse.SqlParser.RefreshViewsContext;
import dev.tarn.engine.parse.SqlParser.ResetContext;
import dev.tarn.engine.parse.SqlParser.SequenceBoundsContext;
import dev.tarn.engine.parse.SqlParser.SetContext;
import dev.tarn.engine.parse.SqlParser.ShowAnalyticalViewsContext;
import dev.tarn.engine.parse.SqlParser.ShowCreateContext;
import dev.tarn.engine.parse.SqlParser.ShowPartitionsContext;
import dev.tarn.engine.parse.SqlParser.ShowSchemasContext;
import dev.tarn.engine.parse.SqlParser.ShowSettingContext;
import dev.tarn.engine.parse.SqlParser.ShowTablesContext;
import dev.tarn.engine.parse.SqlParser.UseContext;
import dev.tarn.engine.parse.SqlParser.VacuumContext;
import dev.tarn.engine.statement.NamePattern;
import dev.tarn.engine.statement.Statement;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the statements that refresh, maintain, show and set. */
final class CommandBuilder extends SqlParserBaseVisitor<Statement> {

  private final Tokens tokens;

  CommandBuilder(Tokens tokens) {
    this.tokens = tokens;
  }

  @Override
  public Statement visitRefreshView(RefreshViewContext rule) {
    return new Statement.RefreshView(
        Tokens.objectName(rule.qualifiedName()),
        refreshOptions(rule.FULL() != null, rule.sequenceBounds()));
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
        rule.name() == null ? null : Tokens.foldedName(rule.name()),
        pattern(rule.pattern()));
  }

  @Override
  public Statement visitShowAnalyticalViews(ShowAnalyticalViewsContext rule) {
    return new Statement.ShowAnalyticalViews(pattern(rule.pattern()));
  }

  @Override
  public Statement visitShowCreate(ShowCreateContext rule) {
    return new Statement.ShowCreate(Tokens.objectName(rule.qualifiedName()));
  }

  @Override
  public Statement visitShowPartitions(ShowPartitionsContext rule) {
    return new Statement.ShowPartitions(Tokens.objectName(rule.qualifiedName()));
  }

  @Override
  public Statement visitDescribe(DescribeContext rule) {
    return new Statement.Describe(Tokens.objectName(rule.qualifiedName()));
  }

  @Override
  public Statement visitDescribeQuery(DescribeQueryContext rule) {
    return new Statement.DescribeQuery(StatementParser.query(tokens, rule.query()));
  }

  @Override
  public Statement visitExplain(ExplainContext rule) {
    if (rule.ANALYZE() != null) {
      throw StatementFault.unsupported(
          rule.ANALYZE().getSymbol(), "EXPLAIN ANALYZE", "sys.queries has each query's time");
    }
    return new Statement.Explain(StatementParser.query(tokens, rule.query()));
  }

  @Override
  public Statement visitUse(UseContext rule) {
    return new Statement.SetSetting("schema", Tokens.foldedName(rule.name()));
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

  private Statement.RefreshOptions refreshOptions(boolean full, SequenceBoundsContext bounds) {
    return new Statement.RefreshOptions(
        full, tokens.optionalSql(bounds.lowest), tokens.optionalSql(bounds.highest));
  }

  private static Statement maintain(@Nullable QualifiedNameContext table, Maintenance work) {
    return new Statement.Maintain(table == null ? null : Tokens.objectName(table), work);
  }

  private static NamePattern pattern(@Nullable PatternContext rule) {
    return rule == null ? NamePattern.ANY : new NamePattern(Tokens.value(rule.string()));
  }

  private static String setting(@Nullable NameContext name) {
    return name == null ? "timezone" : Tokens.foldedName(name);
  }
}
