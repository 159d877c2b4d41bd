package dev.tarn.cli.demo;

import static java.util.Objects.requireNonNull;

import dev.tarn.cli.command.CommandContext;
import dev.tarn.cli.command.ExitStatus;
import dev.tarn.cli.serve.Listening;
import dev.tarn.core.settings.Settings;
import dev.tarn.embedded.Warehouses;
import dev.tarn.engine.Engine;
import dev.tarn.engine.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code tarn demo}. */
@Command(
    name = "demo",
    description = {
      "Show the main job on generated data: changes in, a view, and exact answers from it.",
      "It works in a temporary folder. With -w it keeps its tables there, in a new schema."
    })
public final class DemoCommand implements Callable<Integer> {
  private static final int FEWEST_ROWS = 1000;

  private final CommandContext context;

  @Spec private @Nullable CommandSpec spec;

  @Option(names = "--rows", paramLabel = "N", description = "Orders to load. Default: 2000000.")
  private int rows = 2_000_000;

  @Option(
      names = "--serve",
      description = "Instead, start a server and open its console on a live stream of changes.")
  private boolean serve;

  @Mixin private Listening listening = new Listening();

  public DemoCommand(CommandContext context) {
    this.context = context;
  }

  @Override
  public Integer call() throws IOException {
    if (rows < FEWEST_ROWS) {
      throw new ParameterException(
          requireNonNull(spec).commandLine(), "--rows must be at least " + FEWEST_ROWS);
    }
    Optional<Path> kept = context.warehouseOption();
    if (kept.isPresent()) {
      String schema = runIn(kept.get(), true);
      context
          .out()
          .printf(Locale.ROOT, "The tables stay in schema %s of %s.%n", schema, kept.get());
    } else {
      try (TemporaryFolder folder = new TemporaryFolder()) {
        runIn(folder.path(), false);
      }
      context.out().println("To keep the tables and query them yourself: tarn demo -w DIR");
    }
    return ExitStatus.DONE;
  }

  private String runIn(Path warehouse, boolean kept) {
    Settings settings = kept ? context.settings() : Settings.NONE;
    OrderLog log = new OrderLog(rows);
    String schema;
    try (Engine engine = Warehouses.open(warehouse, settings, context::notice);
        Session session = engine.session(notice -> {})) {
      schema = kept ? useNewSchema(engine, session) : session.schema();
      if (serve) {
        new LiveDemo(context, log).prepare(engine.store(), session);
      } else {
        new Demo(engine.store(), session, context).run(log);
      }
    }
    if (serve) {
      new LiveDemo(context, log).serve(warehouse, settings, schema, listening);
    }
    return schema;
  }

  private static String useNewSchema(Engine engine, Session session) {
    String schema = "demo";
    for (int n = 2; engine.store().schemas().contains(schema); n++) {
      schema = "demo" + n;
    }
    session.execute("CREATE SCHEMA " + schema).close();
    session.execute("USE " + schema).close();
    return schema;
  }
}
