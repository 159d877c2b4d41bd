package dev.tarn.cli.start;

import static java.util.Objects.requireNonNull;

import dev.tarn.cli.command.CommandContext;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code tarn completion}. */
@Command(
    name = "completion",
    description = "Print a script for bash or zsh: source <(tarn completion).")
public final class CompletionCommand implements Runnable {
  private final CommandContext context;

  @Spec private @Nullable CommandSpec command;

  public CompletionCommand(CommandContext context) {
    this.context = context;
  }

  @Override
  public void run() {
    context.out().print(AutoComplete.bash("tarn", requireNonNull(command).root().commandLine()));
  }
}
