package dev.tarn.servers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Debian's PostgreSQL, ready for logical replication. The user postgres needs no password. */
public final class PostgresProcess implements AutoCloseable {
  private final ServerProcess server;
  private final List<String> settings;

  /** Creates a cluster in an existing folder and starts it, with settings such as fsync=off. */
  public PostgresProcess(Path folder, String... settings) {
    this.server = new ServerProcess(folder);
    this.settings = List.of(settings);
    try {
      // PostgreSQL does not run as root, so its own user must be let in.
      Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.prepare(
        command(
            "initdb",
            List.of("-A", "trust", "-N", "-U", "postgres", "-E", "UTF8", "--locale=C", "data")));
    start();
  }

  /** Starts it again after {@link #close}. */
  public void start() {
    List<String> arguments =
        new ArrayList<>(List.of("-D", "data", "-p", String.valueOf(server.port())));
    Stream.concat(
            Stream.of(
                "listen_addresses=127.0.0.1", "unix_socket_directories=", "wal_level=logical"),
            settings.stream())
        .forEach(setting -> arguments.addAll(List.of("-c", setting)));
    server.start(
        command("postgres", arguments),
        () -> {
          connect().close();
          return true;
        });
  }

  public int port() {
    return server.port();
  }

  public String jdbcUrl() {
    return "jdbc:postgresql://127.0.0.1:" + port() + "/postgres?user=postgres";
  }

  public Connection connect() throws SQLException {
    return DriverManager.getConnection(jdbcUrl());
  }

  /** Kills it. */
  @Override
  public void close() {
    server.close();
  }

  private static List<String> command(String program, List<String> arguments) {
    List<String> command = new ArrayList<>();
    if (System.getProperty("user.name").equals("root")) {
      command.addAll(List.of("setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"));
    }
    try (Stream<Path> versions = Files.list(Path.of("/usr/lib/postgresql"))) {
      command.add(versions.max(Path::compareTo).orElseThrow() + "/bin/" + program);
    } catch (IOException e) {
      throw new UncheckedIOException("PostgreSQL is not installed: run .ci/services", e);
    }
    command.addAll(arguments);
    return command;
  }
}
