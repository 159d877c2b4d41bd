package dev.tarn.engine.parse;

import java.util.ArrayList;
import java.util.List;
import org.antlr.v4.runtime.Token;

/** Cuts a script into statements as its lines arrive, so that each can run once it is whole. */
public final class StatementSplitter {
  private final StringBuilder unread = new StringBuilder();
  private final StringBuilder statement = new StringBuilder();
  private boolean hasContent;
  private int line = 1;
  private int column = 1;
  private int startLine;
  private int startColumn;

  public static List<SourceText> split(String script) {
    StatementSplitter splitter = new StatementSplitter();
    splitter.unread.append(script);
    return splitter.finish();
  }

  /** Whether a script ends between statements, and so needs no further line. */
  public static boolean isComplete(String script) {
    StatementSplitter splitter = new StatementSplitter();
    splitter.unread.append(script);
    splitter.read(false);
    return !splitter.hasContent && splitter.unread.isEmpty();
  }

  /** Takes whole lines, with their line ends, and returns the statements that they complete. */
  public List<SourceText> add(String lines) {
    unread.append(lines);
    return lines.contains(";") ? read(false) : List.of();
  }

  /** Ends the script, whose last statement needs no semicolon. */
  public List<SourceText> finish() {
    List<SourceText> statements = read(true);
    endStatement(statements);
    return statements;
  }

  private List<SourceText> read(boolean atEnd) {
    List<SourceText> statements = new ArrayList<>();
    SqlLexer lexer = Tokens.lexer(unread.toString());
    unread.setLength(0);
    for (Token token = lexer.nextToken(); token.getType() != Token.EOF; token = lexer.nextToken()) {
      String text = token.getText();
      if (token.getType() == SqlLexer.UNTERMINATED && !atEnd) {
        unread.append(text);
        break;
      }
      if (token.getType() == SqlLexer.SEMICOLON) {
        endStatement(statements);
      } else if (!statement.isEmpty() || token.getType() != SqlLexer.SPACE) {
        if (statement.isEmpty()) {
          startLine = line;
          startColumn = column;
        }
        statement.append(text);
        hasContent |= token.getChannel() == Token.DEFAULT_CHANNEL;
      }
      moveOver(text);
    }
    return statements;
  }

  private void endStatement(List<SourceText> statements) {
    if (hasContent) {
      statements.add(new SourceText(statement.toString().stripTrailing(), startLine, startColumn));
    }
    statement.setLength(0);
    hasContent = false;
  }

  private void moveOver(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) == '\n') {
        line++;
        column = 1;
      } else if (!Character.isLowSurrogate(text.charAt(i))) {
        column++;
      }
    }
  }
}
