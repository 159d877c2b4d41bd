package dev.tarn.engine.parse;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import dev.tarn.engine.parse.SqlParser.QueryContext;
import dev.tarn.engine.statement.Statement;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.Token;

/** Reads one statement. Whatever is not one of Tarn's own is a query, for DuckDB to judge. */
public final class StatementParser {
  private static final int MAX_NESTING = 500;
  private static final Set<Integer> CHANGES =
      Set.of(SqlLexer.INSERT, SqlLexer.UPSERT, SqlLexer.UPDATE, SqlLexer.DELETE);
  private static final Set<Integer> OTHER_STATEMENTS =
      Set.of(
          SqlLexer.ALTER,
          SqlLexer.CHECKPOINT,
          SqlLexer.CREATE,
          SqlLexer.DESC,
          SqlLexer.DESCRIBE,
          SqlLexer.DROP,
          SqlLexer.EXPLAIN,
          SqlLexer.OPTIMIZE,
          SqlLexer.RECOMMEND,
          SqlLexer.REFRESH,
          SqlLexer.RESET,
          SqlLexer.SET,
          SqlLexer.SHOW,
          SqlLexer.TRUNCATE,
          SqlLexer.USE,
          SqlLexer.VACUUM);

  private StatementParser() {}

  public static ParsedStatement parse(SourceText source) {
    Tokens tokens = new Tokens(source);
    if (tokens.visible().isEmpty()) {
      throw new TarnException(ErrorCode.SYNTAX_ERROR, "The statement is empty");
    }
    Position position = Position.of(tokens.visible().get(0));
    try {
      checkDelimiters(tokens.visible());
      return new ParsedStatement(statement(tokens), position);
    } catch (StatementFault fault) {
      throw fault.toError();
    } catch (TarnException failure) {
      throw position.locate(failure);
    }
  }

  /** The words of Tarn's own statements, for completion. */
  public static List<String> keywords() {
    return IntStream.range(1, SqlLexer.OPEN)
        .mapToObj(SqlLexer.VOCABULARY::getSymbolicName)
        .toList();
  }

  private static Statement statement(Tokens tokens) {
    List<Token> words = tokens.visible();
    if (words.size() > 2
        && words.get(0).getType() == SqlLexer.CREATE
        && Names.same(words.get(1).getText(), "materialized")) {
      throw StatementFault.unsupported(
          words.get(1), "A materialized view", "use CREATE ANALYTICAL VIEW");
    }
    if (UserStatementReader.isAboutUsers(words)) {
      return UserStatementReader.read(words);
    }
    if (words.size() == 2
        && words.get(0).getType() == SqlLexer.SHOW
        && Names.same(words.get(1).getText(), "users")) {
      return new Statement.Query("SELECT * FROM sys.users ORDER BY name");
    }
    Statement prepared = PreparedStatementReader.statement(tokens);
    if (prepared != null) {
      return prepared;
    }
    if (isOwnStatement(words)) {
      SqlParser parser = new SqlParser(tokens.stream());
      parser.removeErrorListeners();
      parser.addErrorListener(new SyntaxErrors());
      return builder(tokens).visit(parser.single().statement());
    }
    refuseIfUnsupported(words.get(0));
    return new Statement.Query(tokens.sql(words.get(0), words.get(words.size() - 1)));
  }

  private static SqlParserBaseVisitor<Statement> builder(Tokens tokens) {
    int first = tokens.visible().get(0).getType();
    return switch (first) {
      case SqlLexer.CREATE, SqlLexer.ALTER, SqlLexer.DROP -> new DefinitionBuilder(tokens);
      case SqlLexer.WITH, SqlLexer.TRUNCATE -> new ChangeBuilder(tokens);
      default -> CHANGES.contains(first) ? new ChangeBuilder(tokens) : new CommandBuilder(tokens);
    };
  }

  /** The text of a query within one of Tarn's statements. */
  static String query(Tokens tokens, QueryContext rule) {
    List<Token> words = tokens.visible(rule);
    if (isOwnStatement(words)) {
      throw new StatementFault(
          ErrorCode.SYNTAX_ERROR, rule.start, "Expected a query, but found another statement");
    }
    return tokens.sql(rule);
  }

  private static boolean isOwnStatement(List<Token> words) {
    int first = words.get(0).getType();
    if (first != SqlLexer.WITH) {
      return CHANGES.contains(first) || OTHER_STATEMENTS.contains(first);
    }
    // What follows the last named query decides; the same words may be aliases further on.
    int depth = 0;
    for (int i = 1; i < words.size() - 1; i++) {
      depth += Tokens.nesting(words.get(i));
      Token next = words.get(i + 1);
      if (depth == 0
          && words.get(i).getType() == SqlLexer.CLOSE
          && !Set.of(SqlLexer.COMMA, SqlLexer.AS, SqlLexer.USING).contains(next.getType())) {
        return CHANGES.contains(next.getType());
      }
    }
    return false;
  }

  private static void refuseIfUnsupported(Token first) {
    String word = first.getText().toUpperCase(Locale.ROOT);
    String remedy =
        switch (word) {
          case "BEGIN", "START", "COMMIT", "END", "ROLLBACK", "ABORT" ->
              "each statement is a transaction of its own";
          case "MERGE" -> "use UPSERT INTO, UPDATE ... FROM or DELETE ... USING";
          case "GRANT", "REVOKE" -> "use ALTER USER name ROLE reader, writer or admin";
          case "COPY", "IMPORT", "EXPORT" ->
              "load files with tarn ingest, and write them with tarn sql --format csv";
          case "ANALYZE", "COMPUTE", "INVALIDATE" -> "statistics and metadata are always current";
          case "ATTACH", "DETACH", "CALL", "INSTALL", "LOAD", "PRAGMA" ->
              "DuckDB runs only the queries here, and docs/sql.md lists the other statements";
          default -> null;
        };
    if (remedy != null) {
      throw new StatementFault(
          ErrorCode.NOT_SUPPORTED, first, "%s is not supported: %s", word, remedy);
    }
  }

  /** Text that passes can be put between brackets in a larger query, and stays between them. */
  private static void checkDelimiters(List<Token> words) {
    Token last = words.get(words.size() - 1);
    if (last.getType() == SqlLexer.UNTERMINATED) {
      throw new StatementFault(
          ErrorCode.SYNTAX_ERROR, last, "The quote or comment that starts here is never closed");
    }
    Deque<Token> open = new ArrayDeque<>();
    for (Token token : words) {
      if (token.getType() == SqlLexer.SEMICOLON) {
        throw new StatementFault(
            ErrorCode.SYNTAX_ERROR, token, "Send one statement at a time, without a semicolon");
      }
      if (Tokens.nesting(token) > 0) {
        open.push(token);
      } else if (Tokens.nesting(token) < 0 && open.poll() == null) {
        throw new StatementFault(
            ErrorCode.SYNTAX_ERROR, token, "This %s closes nothing", token.getText());
      }
      if (open.size() > MAX_NESTING) {
        throw new StatementFault(
            ErrorCode.SYNTAX_ERROR, token, "Brackets may nest only %d deep", MAX_NESTING);
      }
    }
    if (!open.isEmpty()) {
      Token token = open.pop();
      throw new StatementFault(
          ErrorCode.SYNTAX_ERROR, token, "This %s is never closed", token.getText());
    }
  }
}
