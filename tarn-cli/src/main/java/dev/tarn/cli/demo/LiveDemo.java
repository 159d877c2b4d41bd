package dev.tarn.cli.demo;

import dev.tarn.cli.command.CommandContext;
import dev.tarn.cli.serve.Listening;
import dev.tarn.cli.serve.Serving;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.store.Store;
import dev.tarn.engine.Session;
import dev.tarn.ingest.Ingestion;
import dev.tarn.ingest.pipeline.Pipeline;
import dev.tarn.server.Server;
import dev.tarn.server.jobs.PipelineSpec;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;

/** {@code tarn demo --serve}: the demo's table and view, with changes that never stop. */
final class LiveDemo {
  /** No view answers this, so the console has advice to give. */
  private static final String UNROUTED =
      "SELECT hour(placed) AS hour, count(*) AS orders, max(amount) AS largest"
          + " FROM orders GROUP BY 1 ORDER BY 1";

  private final CommandContext context;
  private final OrderLog log;

  LiveDemo(CommandContext context, OrderLog log) {
    this.context = context;
    this.log = log;
  }

  void prepare(Store store, Session session) {
    context.out().println("Loading a year of orders.");
    session.execute(Demo.TABLE + " PARTITIONED BY (month(placed))").close();
    new Ingestion(store, OrderLog.options(session.schema()), context::notice)
        .applyFiles(List.of("-"), log.inserts());
    for (String sql : List.of(Demo.VIEW, Demo.REFRESH, Demo.QUERY, UNROUTED, UNROUTED, UNROUTED)) {
      session.execute(sql).close();
    }
  }

  void serve(Path warehouse, Settings settings, String schema, Listening listening) {
    Pipeline pipeline = new Pipeline(List.of("-"), OrderLog.options(schema), List.of());
    new Serving(context, listening)
        .run(
            warehouse,
            settings,
            List.of(new PipelineSpec("shop", pipeline, log.liveChanges())),
            this::invite);
  }

  private void invite(Server server) {
    URI link = server.consoleLink("tarn").orElse(server.url());
    context.out().println("\nOrders are streaming in. Ctrl-C stops. This link signs you in, once:");
    context.out().println("  " + link);
    boolean mac = System.getProperty("os.name").startsWith("Mac");
    boolean desktop =
        mac
            || context
                .variable("DISPLAY")
                .or(() -> context.variable("WAYLAND_DISPLAY"))
                .isPresent();
    if (desktop && context.isOnTerminal()) {
      try {
        new ProcessBuilder(mac ? "open" : "xdg-open", link.toString())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
      } catch (IOException noOpener) {
        // The link is printed.
      }
    }
  }
}
