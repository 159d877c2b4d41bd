package dev.tarn.engine.parse;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.Token;

/**
 * A statement with {@code $n} or {@code ?} for its values. A value takes its parameter's place in
 * the text, so routing and pruning see it as they see any constant.
 */
public final class Template {
  private static final Pattern NUMBER = Pattern.compile("[1-9]\\d{0,4}");
  private static final Pattern ENDS_IN_OPERATOR = Pattern.compile("[-+*/%]\\s{0,40}$");
  private static final Pattern STARTS_WITH_OPERATOR = Pattern.compile("\\s*[-+*/%]");

  /** The text around the parameters: one more than there are uses. */
  private final List<String> pieces = new ArrayList<>();

  private final List<Integer> uses = new ArrayList<>();
  private final int count;

  /** Where the only row of an {@code INSERT} starts in the first piece, or -1. */
  private final int rowStart;

  private Template(String sql) {
    List<Token> tokens = new Tokens(SourceText.of(sql)).stream().getTokens();
    StringBuilder piece = new StringBuilder();
    int highest = 0;
    int next = 0;
    int rowToken = rowToken(tokens);
    // The parameters in a PREPARE are for its EXECUTE.
    boolean prepares =
        tokens.stream()
            .filter(token -> token.getChannel() == Token.DEFAULT_CHANNEL)
            .limit(1)
            .anyMatch(token -> Names.same(token.getText(), "prepare"));
    int start = -1;
    while (tokens.get(next).getType() != Token.EOF) {
      if (next == rowToken && pieces.isEmpty()) {
        start = piece.length();
      }
      String text = tokens.get(next++).getText();
      if (prepares) {
        piece.append(text);
        continue;
      }
      int number = text.equals("?") ? highest + 1 : 0;
      if (text.equals("$") && NUMBER.matcher(tokens.get(next).getText()).matches()) {
        number = Integer.parseInt(tokens.get(next++).getText());
      }
      if (number == 0) {
        piece.append(text);
      } else {
        highest = Math.max(highest, number);
        uses.add(number);
        pieces.add(piece.toString());
        piece.setLength(0);
      }
    }
    pieces.add(piece.toString());
    this.count = highest;
    this.rowStart = start;
  }

  public static Template of(String sql) {
    return new Template(sql);
  }

  public int parameterCount() {
    return count;
  }

  /** The numbers of the parameters that occur, from 1. */
  public Set<Integer> used() {
    return new TreeSet<>(uses);
  }

  /** Whether a parameter stands beside an arithmetic operator. */
  public boolean isOperand(int number) {
    return IntStream.range(0, uses.size())
        .anyMatch(
            i ->
                uses.get(i) == number
                    && (ENDS_IN_OPERATOR.matcher(pieces.get(i)).find()
                        || STARTS_WITH_OPERATOR.matcher(pieces.get(i + 1)).lookingAt()));
  }

  /** The statement with a value, given as SQL, for each parameter. */
  public String bind(List<String> values) {
    if (count != values.size()) {
      throw new TarnException(
          ErrorCode.INVALID_QUERY,
          "The statement takes %d parameters, and was given %d",
          count,
          values.size());
    }
    return fill(number -> enclosed(values.get(number - 1)));
  }

  /** The statement with just this text for each parameter's number. */
  public String fill(IntFunction<String> text) {
    StringBuilder sql = new StringBuilder(pieces.get(0));
    for (int i = 0; i < uses.size(); i++) {
      String value = text.apply(uses.get(i));
      String after = pieces.get(i + 1);
      // Run together with its neighbours, a string could become another kind of token.
      if (!sql.isEmpty() && " (,".indexOf(sql.charAt(sql.length() - 1)) < 0) {
        sql.append(' ');
      }
      sql.append(value);
      if (!after.isEmpty() && " ),".indexOf(after.charAt(0)) < 0) {
        sql.append(' ');
      }
      sql.append(after);
    }
    return sql.toString();
  }

  /** Whether this inserts one row and reads no table, so that many runs can be made one. */
  public boolean insertsOneRow() {
    return rowStart >= 0;
  }

  /** One statement for many runs of one that {@link #insertsOneRow}. */
  public String bindRows(List<List<String>> rows) {
    StringJoiner sql = new StringJoiner("\n, ", pieces.get(0).substring(0, rowStart), "");
    rows.forEach(values -> sql.add(bind(values).substring(rowStart)));
    return sql.toString();
  }

  private static String enclosed(String value) {
    return isOneString(value) || value.equals("NULL") ? value : "(" + value + ")";
  }

  private static boolean isOneString(String value) {
    return value.length() > 1
        && value.startsWith("'")
        && value.endsWith("'")
        && !value.substring(1, value.length() - 1).replace("''", "").contains("'");
  }

  /** The bracket after {@code VALUES}, if its row ends the statement; otherwise -1. */
  private static int rowToken(List<Token> tokens) {
    List<Token> words =
        tokens.stream()
            .filter(t -> t.getChannel() == Token.DEFAULT_CHANNEL && t.getType() != Token.EOF)
            .toList();
    if (words.isEmpty()
        || !Set.of(SqlLexer.INSERT, SqlLexer.UPSERT).contains(words.get(0).getType())) {
      return -1;
    }
    int depth = 0;
    int open = -1;
    for (int i = 1; i < words.size(); i++) {
      Token word = words.get(i);
      if (word.getType() == SqlLexer.FROM
          || word.getType() == SqlLexer.TABLE
          || word.getType() == SqlLexer.WITH
          || Names.same(word.getText(), "select")) {
        return -1;
      }
      if (depth == 0 && word.getType() == SqlLexer.OPEN) {
        boolean isRow = words.get(i - 1).getType() == SqlLexer.VALUES;
        open = isRow ? word.getTokenIndex() : -1;
      } else if (depth == 0) {
        open = -1;
      }
      depth += Tokens.nesting(word);
    }
    return open;
  }
}
