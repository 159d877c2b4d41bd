package dev.tarn.cli.sql;

import dev.tarn.engine.parse.StatementSplitter;
import java.util.regex.Pattern;
import org.jline.reader.EOFError;
import org.jline.reader.ParsedLine;
import org.jline.reader.impl.DefaultParser;

/** Tells the line editor where words end, and whether Enter ends the input or adds a line. */
final class ShellParser extends DefaultParser {
  private static final Pattern SHELL_COMMAND =
      Pattern.compile("\\\\.*|(?:help|exit|quit) ?;?", Pattern.CASE_INSENSITIVE);

  ShellParser() {
    setEscapeChars(new char[0]);
    setQuoteChars(new char[0]);
  }

  static boolean isShellCommand(String input) {
    return SHELL_COMMAND.matcher(input.strip()).matches();
  }

  @Override
  public ParsedLine parse(String line, int cursor, ParseContext context) {
    if (context == ParseContext.ACCEPT_LINE
        && !isShellCommand(line)
        && !StatementSplitter.isComplete(line)) {
      throw new EOFError(-1, -1, "The statement goes on", "semicolon");
    }
    return super.parse(line, cursor, context);
  }

  @Override
  public boolean isDelimiterChar(CharSequence buffer, int position) {
    char c = buffer.charAt(position);
    return !Character.isLetterOrDigit(c) && "_.\"".indexOf(c) < 0;
  }
}
