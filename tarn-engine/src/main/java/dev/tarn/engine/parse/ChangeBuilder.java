package dev.tarn.engine.parse;

import dev.tarn.engine.parse.SqlParser.AssignmentContext;
import dev.tarn.engine.parse.SqlParser.DeleteContext;
import dev.tarn.engine.parse.SqlParser.InsertContext;
import dev.tarn.engine.parse.SqlParser.NameContext;
import dev.tarn.engine.parse.SqlParser.QualifiedNameContext;
import dev.tarn.engine.parse.SqlParser.RelationsContext;
import dev.tarn.engine.parse.SqlParser.ReturningContext;
import dev.tarn.engine.parse.SqlParser.StatementContext;
import dev.tarn.engine.parse.SqlParser.TruncateContext;
import dev.tarn.engine.parse.SqlParser.UpdateContext;
import dev.tarn.engine.parse.SqlParser.WhereContext;
import dev.tarn.engine.parse.SqlParser.WithContext;
import dev.tarn.engine.statement.RowSource;
import dev.tarn.engine.statement.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the statements that change rows. */
final class ChangeBuilder extends SqlParserBaseVisitor<Statement> {
  private final Tokens tokens;

  ChangeBuilder(Tokens tokens) {
    this.tokens = tokens;
  }

  @Override
  public Statement visitInsert(InsertContext rule) {
    return new Statement.Insert(
        with(rule.with()),
        Tokens.objectName(rule.qualifiedName()),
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
  public Statement visitTruncate(TruncateContext rule) {
    return new Statement.Truncate(Tokens.objectName(rule.qualifiedName()), rule.ifExists() != null);
  }

  private Statement.Selection selection(StatementContext rule) {
    ReturningContext returning = Tokens.child(rule, ReturningContext.class);
    if (returning != null) {
      throw RowSourceReader.returningUnsupported(returning.start);
    }
    NameContext alias = Tokens.child(rule, NameContext.class);
    WhereContext where = Tokens.child(rule, WhereContext.class);
    return new Statement.Selection(
        with(Tokens.child(rule, WithContext.class)),
        Tokens.objectName(rule.getRuleContext(QualifiedNameContext.class, 0)),
        alias == null ? null : Tokens.name(alias),
        tokens.optionalSql(Tokens.child(rule, RelationsContext.class)),
        where == null ? null : tokens.sql(where.condition()));
  }

  private String with(@Nullable WithContext rule) {
    return rule == null ? "" : tokens.sql(rule) + " ";
  }
}
