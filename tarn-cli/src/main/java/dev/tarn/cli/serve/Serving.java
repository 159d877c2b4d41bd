package dev.tarn.cli.serve;

import dev.tarn.cli.command.CommandContext;
import dev.tarn.core.settings.Settings;
import dev.tarn.server.Server;
import dev.tarn.server.ServerOptions;
import dev.tarn.server.jobs.PipelineSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Runs a server in the foreground. No other command loads this class, or any of the server's. */
public final class Serving {
  private final CommandContext context;
  private final Listening listening;

  public Serving(CommandContext context, Listening listening) {
    this.context = context;
    this.listening = listening;
  }

  void run(List<Path> pipelineFiles) {
    List<PipelineSpec> pipelines =
        PipelineSpec.read(pipelineFiles, context.warehouse(), context::variable);
    run(context.warehouse(), context.settings(), pipelines, server -> {});
  }

  /** Returns when the server has been asked to stop, and has. */
  public void run(
      Path warehouse, Settings settings, List<PipelineSpec> pipelines, Consumer<Server> onReady) {
    ServerOptions options =
        new ServerOptions(
            warehouse,
            settings,
            listening.host(),
            listening.pgPort(),
            listening.httpPort(),
            pipelines,
            context::variable);
    try (StopSignal signal = new StopSignal();
        Server server = new Server(options, context::notice)) {
      announce(server, options);
      onReady.accept(server);
      signal.await();
      context.err().println("Stopping: finishing what is under way, then checkpointing.");
    }
    context.err().println("Stopped.");
  }

  private void announce(Server server, ServerOptions options) {
    StringBuilder text = new StringBuilder("Tarn is serving " + options.warehouse() + "\n");
    BiConsumer<String, String> line =
        (label, value) -> text.append(String.format(Locale.ROOT, "  %-10s%s%n", label, value));
    line.accept("Console", server.url() + "/");
    line.accept("Postgres", "postgres://tarn@" + server.host() + ":" + server.pgPort() + "/tarn");
    line.accept("Iceberg", server.url() + "/iceberg");
    options.pipelines().forEach(pipeline -> line.accept("Pipeline", pipeline.name()));
    server
        .generatedPassword()
        .ifPresent(password -> line.accept("Password", password + " (user tarn; shown only now)"));
    if (server.isExposed()) {
      context.notice(
          "The server listens beyond this machine without TLS, so others on the network can read"
              + " its traffic: set server.tls.certificate and server.tls.key in tarn.yaml.");
    }
    context.out().print(text);
    context.out().flush();
  }
}
