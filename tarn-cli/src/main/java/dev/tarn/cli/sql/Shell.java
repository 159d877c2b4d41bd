package dev.tarn.cli.sql;

import dev.tarn.cli.command.CommandContext;
import dev.tarn.cli.command.Figures;
import dev.tarn.cli.output.Format;
import dev.tarn.cli.output.ResultPrinter;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.engine.Result;
import dev.tarn.engine.Session;
import dev.tarn.engine.parse.Secrets;
import dev.tarn.engine.parse.SourceText;
import dev.tarn.engine.parse.StatementSplitter;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.Stream;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.history.DefaultHistory;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;

/** The interactive shell. A failure is reported, and the next statement is awaited. */
final class Shell {
  private static final String HELP =
      """
      End a statement with a semicolon. Tab completes names, Ctrl-R searches the history, and
      Ctrl-C cancels the running statement or clears the line.

        \\d [NAME]                  list the tables, or describe one
        \\dv                        list the analytical views
        \\format table|csv|json     choose how results print
        \\q                         leave (Ctrl-D, exit and quit do too)""";

  private final Session session;
  private final CommandContext context;
  private final ResultPrinter printer;
  private Format format;

  Shell(Session session, CommandContext context, Format format) {
    this.session = session;
    this.context = context;
    this.printer = new ResultPrinter(context.rawOut());
    this.format = format;
  }

  void run() throws IOException {
    try (Terminal terminal =
        TerminalBuilder.builder().system(true).encoding(StandardCharsets.UTF_8).build()) {
      terminal.handle(
          Terminal.Signal.INT,
          signal -> {
            context.err().println();
            session.cancel();
          });
      LineReader reader = reader(terminal);
      context.out().println("Tarn, on " + context.warehouse() + ". Type help for help.");
      boolean going = true;
      while (going) {
        try {
          going = handle(reader.readLine(prompt()));
        } catch (UserInterruptException cleared) {
          // Ctrl-C drops what was typed so far.
        } catch (EndOfFileException left) {
          going = false;
        } catch (RuntimeException failure) {
          context.report(failure);
        }
      }
    }
  }

  private LineReader reader(Terminal terminal) {
    LineReaderBuilder builder =
        LineReaderBuilder.builder()
            .terminal(terminal)
            .parser(new ShellParser())
            .completer(new SqlCompleter(session::relations))
            .history(new DiscreetHistory())
            .variable(LineReader.SECONDARY_PROMPT_PATTERN, "%P > ")
            .option(LineReader.Option.CASE_INSENSITIVE, true)
            .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
            .option(LineReader.Option.INSERT_TAB, true);
    context
        .variable("HOME")
        .ifPresent(
            home -> builder.variable(LineReader.HISTORY_FILE, Path.of(home, ".tarn_history")));
    return builder.build();
  }

  private String prompt() {
    String schema = session.schema();
    return schema.equals(TableName.DEFAULT_SCHEMA) ? "tarn> " : "tarn:" + schema + "> ";
  }

  /** Returns false when it is time to leave. */
  private boolean handle(String input) {
    if (!ShellParser.isShellCommand(input)) {
      execute(input);
      return true;
    }
    String[] words = input.strip().replaceFirst(";+$", "").split("\\s+", 2);
    String argument = words.length > 1 ? words[1] : "";
    switch (Names.fold(words[0])) {
      case "\\q", "exit", "quit" -> {
        return false;
      }
      case "\\d", "\\dt" -> execute(argument.isEmpty() ? "SHOW TABLES" : "DESCRIBE " + argument);
      case "\\dv" -> execute("SHOW ANALYTICAL VIEWS");
      case "\\format" -> format = format(argument);
      default -> context.out().println(HELP);
    }
    return true;
  }

  private void execute(String script) {
    for (SourceText statement : StatementSplitter.split(script)) {
      long start = System.nanoTime();
      try (Result result = session.execute(statement)) {
        if (result.hasRows()) {
          printer.print(result, format, session.timeZone());
        }
        context.err().println(summary(result, Duration.ofNanos(System.nanoTime() - start)) + "\n");
      }
    }
  }

  private static String summary(Result result, Duration elapsed) {
    String what =
        result.changedRows().isPresent()
            ? Figures.count(result.changedRows().getAsLong(), "row") + " changed"
            : result.views().isEmpty()
                ? "Done"
                : "Answered by " + String.join(", ", result.views());
    return what + " in " + Figures.time(elapsed);
  }

  private static Format format(String name) {
    return Stream.of(Format.values())
        .filter(format -> Names.same(format.name(), name))
        .findFirst()
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.INVALID_SETTING,
                    "'%s' is not a format: use table, csv or json",
                    name));
  }

  /** Leaves out what holds a secret. A masked statement could be recalled and run by mistake. */
  private static final class DiscreetHistory extends DefaultHistory {
    @Override
    public void add(Instant time, String line) {
      if (Secrets.mask(line).equals(line)) {
        super.add(time, line);
      }
    }
  }
}
