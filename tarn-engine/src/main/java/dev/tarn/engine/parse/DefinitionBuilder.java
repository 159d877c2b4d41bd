package dev.tarn.engine.parse;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.table.KuduProperties;
import dev.tarn.engine.parse.SqlParser.AlterTableContext;
import dev.tarn.engine.parse.SqlParser.ClauseContext;
import dev.tarn.engine.parse.SqlParser.CreateAnalyticalViewContext;
import dev.tarn.engine.parse.SqlParser.CreateSchemaContext;
import dev.tarn.engine.parse.SqlParser.CreateTableContext;
import dev.tarn.engine.parse.SqlParser.CreateViewContext;
import dev.tarn.engine.parse.SqlParser.DropAnalyticalViewContext;
import dev.tarn.engine.parse.SqlParser.DropBehaviorContext;
import dev.tarn.engine.parse.SqlParser.DropSchemaContext;
import dev.tarn.engine.parse.SqlParser.DropTableContext;
import dev.tarn.engine.parse.SqlParser.DropViewContext;
import dev.tarn.engine.parse.SqlParser.IfExistsContext;
import dev.tarn.engine.parse.SqlParser.QualifiedNameContext;
import dev.tarn.engine.parse.SqlParser.StatementContext;
import dev.tarn.engine.parse.SqlParser.TableElementContext;
import dev.tarn.engine.statement.ColumnDefinition;
import dev.tarn.engine.statement.Layout;
import dev.tarn.engine.statement.ObjectKind;
import dev.tarn.engine.statement.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads {@code CREATE}, {@code ALTER} and {@code DROP}. */
final class DefinitionBuilder extends SqlParserBaseVisitor<Statement> {
  private final Tokens tokens;

  DefinitionBuilder(Tokens tokens) {
    this.tokens = tokens;
  }

  @Override
  public Statement visitCreateTable(CreateTableContext rule) {
    if (rule.REPLACE() != null) {
      throw StatementFault.unsupported(
          rule.REPLACE().getSymbol(), "OR REPLACE", "drop the table first");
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
        throw StatementFault.unsupported(
            clause.start, "SEQUENCE COLUMN on a table", "it is for analytical views");
      }
      layout.add(clause);
    }
    if (columns.isEmpty() && rule.query() == null && rule.EXTERNAL() == null) {
      throw new StatementFault(
          ErrorCode.SYNTAX_ERROR, rule.stop, "A table needs a list of columns, or AS and a query");
    }
    return new Statement.CreateTable(
        Tokens.objectName(rule.qualifiedName()),
        rule.ifNotExists() != null,
        columns,
        rule.EXTERNAL() == null ? layout.build() : external(layout.build()),
        rule.query() == null ? null : StatementParser.query(tokens, rule.query()));
  }

  @Override
  public Statement visitAlterTable(AlterTableContext rule) {
    return new Statement.AlterTable(
        Tokens.objectName(rule.qualifiedName()),
        new TableChangeBuilder(tokens).visit(rule.alteration()));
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
  public Statement visitCreateSchema(CreateSchemaContext rule) {
    return new Statement.CreateSchema(Tokens.foldedName(rule.name()), rule.ifNotExists() != null);
  }

  @Override
  public Statement visitDropSchema(DropSchemaContext rule) {
    return new Statement.DropSchema(
        Tokens.foldedName(rule.name()), rule.ifExists() != null, cascades(rule));
  }

  @Override
  public Statement visitCreateView(CreateViewContext rule) {
    return new Statement.CreateView(
        Tokens.objectName(rule.qualifiedName()),
        rule.REPLACE() != null,
        rule.ifNotExists() != null,
        new LayoutBuilder(tokens).columns(rule.columnList()),
        StatementParser.query(tokens, rule.query()));
  }

  @Override
  public Statement visitCreateAnalyticalView(CreateAnalyticalViewContext rule) {
    LayoutBuilder layout = new LayoutBuilder(tokens);
    rule.clause().forEach(layout::add);
    Optional<ClauseContext> sequence =
        rule.clause().stream().filter(clause -> clause.SEQUENCE() != null).findFirst();
    return new Statement.CreateAnalyticalView(
        Tokens.objectName(rule.qualifiedName()),
        rule.ifNotExists() != null,
        layout.build(),
        sequence.map(clause -> Tokens.name(clause.sequenceColumn)).orElse(null),
        sequence
            .map(ClauseContext::NUMBER)
            .map(step -> LayoutBuilder.wholeNumber(step, Long.MAX_VALUE))
            .orElse(null),
        StatementParser.query(tokens, rule.query()));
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

  private static Statement drop(ObjectKind kind, StatementContext rule) {
    return new Statement.Drop(
        kind,
        Tokens.objectName(rule.getRuleContext(QualifiedNameContext.class, 0)),
        Tokens.child(rule, IfExistsContext.class) != null,
        cascades(rule));
  }

  private static boolean cascades(StatementContext rule) {
    DropBehaviorContext behavior = Tokens.child(rule, DropBehaviorContext.class);
    return behavior != null && behavior.CASCADE() != null;
  }
}
