package dev.tarn.cli.check;

import dev.tarn.cli.command.CommandContext;
import dev.tarn.cli.command.ExitStatus;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.embedded.Warehouses;
import dev.tarn.engine.Engine;
import dev.tarn.engine.Session;
import dev.tarn.engine.check.Finding;
import dev.tarn.engine.check.Finding.Verdict;
import java.nio.file.Files;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code tarn check}. */
@Command(
    name = "check",
    description = "Read every table, verify its keys, and compare each view with its tables.")
public final class CheckCommand implements Callable<Integer> {
  private final CommandContext context;
  private int faults;

  @Option(names = "--repair", description = "Rebuild the views that are found faulty.")
  private boolean repair;

  public CheckCommand(CommandContext context) {
    this.context = context;
  }

  @Override
  public Integer call() {
    if (!Files.isDirectory(context.warehouse())) {
      throw new TarnException(
          ErrorCode.INVALID_OPTION,
          "There is no warehouse at %s: name one with -w",
          context.warehouse());
    }
    try (Engine engine = Warehouses.open(context.warehouse(), context.settings(), context::notice);
        Session session = engine.session(context::notice)) {
      session.check(repair, this::print);
    }
    if (faults == 0) {
      context.out().println("No faults.");
      return ExitStatus.DONE;
    }
    throw new TarnException(
        ErrorCode.DATA_DAMAGED,
        "%d of the tables and views %s faulty: %srestore a table from a backup, or load it again",
        faults,
        faults == 1 ? "is" : "are",
        repair ? "" : "--repair rebuilds a view; ");
  }

  private void print(Finding finding) {
    faults += finding.verdict() == Verdict.FAULTY ? 1 : 0;
    context
        .out()
        .printf(
            Locale.ROOT,
            "%-8s %s: %s%n",
            finding.verdict().name().toLowerCase(Locale.ROOT),
            finding.name(),
            finding.detail());
  }
}
