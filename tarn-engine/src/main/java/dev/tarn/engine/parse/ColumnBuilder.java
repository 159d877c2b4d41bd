package dev.tarn.engine.parse;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.TypeNames;
import dev.tarn.engine.parse.SqlParser.ColumnDefinitionContext;
import dev.tarn.engine.parse.SqlParser.ColumnOptionContext;
import dev.tarn.engine.parse.SqlParser.ConstantContext;
import dev.tarn.engine.parse.SqlParser.TypeContext;
import dev.tarn.engine.statement.ColumnDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BiConsumer;
import org.antlr.v4.runtime.Token;

/** Reads column definitions and their types. */
final class ColumnBuilder {
  private static final Set<String> CLOCK_WORDS =
      Set.of("current_date", "current_time", "current_timestamp", "localtime", "localtimestamp");

  private final Tokens tokens;

  ColumnBuilder(Tokens tokens) {
    this.tokens = tokens;
  }

  /** Reads a column, and hands over its name if it is declared to be the key. */
  ColumnDefinition column(ColumnDefinitionContext rule, BiConsumer<Token, List<String>> onKey) {
    String name = Tokens.name(rule.name());
    boolean nullable = true;
    String defaultExpression = null;
    List<String> ignored = new ArrayList<>();
    for (ColumnOptionContext option : rule.columnOption()) {
      if (option.PRIMARY() != null) {
        onKey.accept(option.start, List.of(name));
      } else if (option.DEFAULT() != null) {
        defaultExpression = constant(name, option.constant());
      } else if (option.ignored != null) {
        ignored.add(option.ignored.getText().toUpperCase(Locale.ROOT));
      } else {
        nullable = option.NOT() == null;
      }
    }
    return new ColumnDefinition(name, type(rule.type()), nullable, defaultExpression, ignored);
  }

  DataType type(TypeContext rule) {
    try {
      return TypeNames.parse(tokens.sql(rule));
    } catch (TarnException failure) {
      throw new StatementFault(failure.code(), rule.start, "%s", failure.getMessage());
    }
  }

  /** A default is stored as a value, so one such as {@code now()} would silently stand still. */
  private String constant(String column, ConstantContext rule) {
    List<Token> words = tokens.visible(rule);
    for (int i = 0; i < words.size(); i++) {
      String word = Names.fold(Tokens.value(words.get(i)));
      boolean called = i + 1 < words.size() && words.get(i + 1).getType() == SqlLexer.OPEN;
      boolean isFunction = called && !word.equals("cast") && TypeNames.find(word).isEmpty();
      boolean generates = CLOCK_WORDS.contains(word) || word.equals("select");
      boolean isUuidCall = called && word.equals("uuid");
      if (Tokens.isName(words.get(i)) && (isFunction || generates || isUuidCall)) {
        throw new StatementFault(
            ErrorCode.INVALID_DEFINITION,
            rule.start,
            "The default of %s must be a constant, not %s: give that value in each INSERT instead",
            column,
            tokens.sql(rule));
      }
    }
    return tokens.sql(rule);
  }
}
