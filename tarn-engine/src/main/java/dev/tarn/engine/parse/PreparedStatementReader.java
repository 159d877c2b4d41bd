package dev.tarn.engine.parse;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.table.Names;
import dev.tarn.engine.statement.Statement;
import java.util.ArrayList;
import java.util.List;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Reads {@code PREPARE}, {@code EXECUTE} and {@code DEALLOCATE}. */
final class PreparedStatementReader {
  private PreparedStatementReader() {}

  /** Null for any other statement. Brackets are known to be balanced. */
  static @Nullable Statement statement(Tokens tokens) {
    List<Token> all = tokens.visible();
    boolean explain =
        all.size() > 1 && all.get(0).getType() == SqlLexer.EXPLAIN && is(all.get(1), "EXECUTE");
    List<Token> words = all.subList(explain ? 1 : 0, all.size());
    Token first = words.get(0);
    if (is(first, "PREPARE")) {
      return prepare(tokens, words);
    }
    if (is(first, "DEALLOCATE")) {
      expect(words.size() == 2, words, "DEALLOCATE name");
      return new Statement.Deallocate(name(words));
    }
    return is(first, "EXECUTE")
        ? new Statement.Execute(
            name(words), values(tokens, words, "EXECUTE name (value, ...)"), explain)
        : null;
  }

  private static Statement prepare(Tokens tokens, List<Token> words) {
    int as = words.stream().map(Token::getType).toList().indexOf(SqlLexer.AS);
    expect(as >= 2 && as < words.size() - 1, words, "PREPARE name [(type, ...)] AS statement");
    if (UserStatementReader.isAboutUsers(words.subList(as + 1, words.size()))) {
      // The history would keep the password among the values of EXECUTE.
      throw StatementFault.unsupported(words.get(0), "Preparing a statement on users", "run it");
    }
    String sql = tokens.sql(words.get(as + 1), words.get(words.size() - 1));
    List<String> types =
        values(tokens, words.subList(0, as), "PREPARE name [(type, ...)] AS statement");
    return new Statement.Prepare(
        name(words),
        types.isEmpty()
            ? sql
            : Template.of(sql)
                .fill(
                    n ->
                        n > types.size()
                            ? "$" + n
                            : "CAST($" + n + " AS " + types.get(n - 1) + ")"));
  }

  private static List<String> values(Tokens tokens, List<Token> words, String form) {
    List<String> values = new ArrayList<>();
    int depth = 0;
    int start = 3;
    for (int i = 2; i < words.size(); i++) {
      Token word = words.get(i);
      expect(depth > 0 || (i == 2 && word.getType() == SqlLexer.OPEN), words, form);
      depth += Tokens.nesting(word);
      boolean ends = (depth == 0 && i > 3) || (depth == 1 && word.getType() == SqlLexer.COMMA);
      if (ends) {
        expect(start < i, words, form);
        values.add(tokens.sql(words.get(start), words.get(i - 1)));
        start = i + 1;
      }
    }
    return values;
  }

  private static String name(List<Token> words) {
    expect(
        words.size() > 1 && Tokens.isName(words.get(1)),
        words,
        words.get(0).getText() + " and then a name");
    return Names.fold(Tokens.value(words.get(1)));
  }

  private static void expect(boolean holds, List<Token> words, String form) {
    if (!holds) {
      throw new StatementFault(ErrorCode.SYNTAX_ERROR, words.get(0), "Write %s", form);
    }
  }

  private static boolean is(Token token, String word) {
    return Names.same(token.getText(), word);
  }
}
