package dev.tarn.cli.manual;

import dev.tarn.core.settings.Settings;
import dev.tarn.server.Server;
import dev.tarn.server.ServerOptions;
import dev.tarn.servers.PostgresProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The pages whose examples need PostgreSQL, psql or curl. */
class ExamplesIT {
  private static final String PASSWORD = "secret";

  @TempDir private Path folder;

  @Test
  void theTutorialWorksAsWritten(@TempDir Path database) throws IOException {
    Walkthrough tutorial = new Walkthrough(new Page("tutorial"), folder);
    try (PostgresProcess postgres = new PostgresProcess(database, "fsync=off")) {
      Terminal terminal = tutorial.terminal();
      terminal.set("SOURCE", "postgres://postgres@127.0.0.1:" + postgres.port() + "/postgres");
      terminal.set("TARN_PASSWORD", PASSWORD);
      terminal.set("TARN_JAVA_OPTS", "-XX:TieredStopAtLevel=1");
      tutorial.follow();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "postgres"})
  void aClientsPageWorksAsWritten(String name) throws IOException {
    Walkthrough page = new Walkthrough(new Page(name), folder);
    Terminal terminal = page.terminal();
    ServerOptions options =
        new ServerOptions(
            terminal.warehouse(),
            Settings.NONE,
            "127.0.0.1",
            0,
            0,
            List.of(),
            variable -> Optional.of(PASSWORD).filter(unused -> variable.equals("TARN_PASSWORD")));
    try (Server server = new Server(options, notice -> {})) {
      terminal.set("HTTP_PORT", server.url().getPort());
      terminal.set("PG_PORT", server.pgPort());
      terminal.set("TARN_PASSWORD", PASSWORD);
      page.follow();
    }
  }
}
