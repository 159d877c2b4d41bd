package dev.tarn.engine.parse;

import dev.tarn.core.table.Alteration;
import dev.tarn.engine.parse.SqlParser.AddColumnContext;
import dev.tarn.engine.parse.SqlParser.AddColumnsContext;
import dev.tarn.engine.parse.SqlParser.AddRangeContext;
import dev.tarn.engine.parse.SqlParser.ColumnDefinitionContext;
import dev.tarn.engine.parse.SqlParser.DropColumnContext;
import dev.tarn.engine.parse.SqlParser.DropRangeContext;
import dev.tarn.engine.parse.SqlParser.RenameColumnContext;
import dev.tarn.engine.parse.SqlParser.RenameTableContext;
import dev.tarn.engine.parse.SqlParser.SetPropertiesContext;
import dev.tarn.engine.parse.SqlParser.WidenColumnContext;
import dev.tarn.engine.statement.ColumnDefinition;
import dev.tarn.engine.statement.TableChange;
import java.util.List;

/** Reads what follows {@code ALTER TABLE name}. */
final class TableChangeBuilder extends SqlParserBaseVisitor<TableChange> {
  private final Tokens tokens;

  TableChangeBuilder(Tokens tokens) {
    this.tokens = tokens;
  }

  @Override
  public TableChange visitAddRange(AddRangeContext rule) {
    return new TableChange.AddRange(
        new LayoutBuilder(tokens).range(rule.rangePartition()), rule.ifNotExists() != null);
  }

  @Override
  public TableChange visitDropRange(DropRangeContext rule) {
    return new TableChange.DropRange(
        new LayoutBuilder(tokens).range(rule.rangePartition()), rule.ifExists() != null);
  }

  @Override
  public TableChange visitAddColumn(AddColumnContext rule) {
    return addColumns(List.of(rule.columnDefinition()), rule.ifNotExists() != null);
  }

  @Override
  public TableChange visitAddColumns(AddColumnsContext rule) {
    return addColumns(rule.columnDefinition(), rule.ifNotExists() != null);
  }

  @Override
  public TableChange visitDropColumn(DropColumnContext rule) {
    return new TableChange.DropColumn(Tokens.name(rule.name()), rule.ifExists() != null);
  }

  @Override
  public TableChange visitRenameTable(RenameTableContext rule) {
    throw StatementFault.unsupported(
        rule.start, "Renaming a table", "copy it with CREATE TABLE ... AS, then drop it");
  }

  @Override
  public TableChange visitRenameColumn(RenameColumnContext rule) {
    return new TableChange.Direct(
        new Alteration.RenameColumn(Tokens.name(rule.name(0)), Tokens.name(rule.name(1))));
  }

  @Override
  public TableChange visitWidenColumn(WidenColumnContext rule) {
    return new TableChange.Direct(
        new Alteration.WidenColumn(
            Tokens.name(rule.name()), new ColumnBuilder(tokens).type(rule.type())));
  }

  @Override
  public TableChange visitSetProperties(SetPropertiesContext rule) {
    return new TableChange.Direct(
        new Alteration.SetProperties(LayoutBuilder.properties(rule.properties())));
  }

  private TableChange addColumns(List<ColumnDefinitionContext> rules, boolean ifNotExists) {
    return new TableChange.AddColumns(rules.stream().map(this::column).toList(), ifNotExists);
  }

  private ColumnDefinition column(ColumnDefinitionContext rule) {
    return new ColumnBuilder(tokens)
        .column(
            rule,
            (token, key) -> {
              throw StatementFault.unsupported(
                  token, "Adding a key column", "create a table with that key");
            });
  }
}
