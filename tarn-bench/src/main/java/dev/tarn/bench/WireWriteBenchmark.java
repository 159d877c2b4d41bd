package dev.tarn.bench;

import dev.tarn.lake.io.Hashes;
import dev.tarn.servers.PostgresProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/**
 * Single-row durable inserts from 16 clients, into Tarn and into PostgreSQL with its default
 * settings. Each round has a new table, whose rows must be exactly the acknowledged ones.
 */
final class WireWriteBenchmark {
  private static final int CLIENTS = 16;
  private static final int WARM_UP_SECONDS = 30;
  private static final int SECONDS = 5;

  private WireWriteBenchmark() {}

  static double run(Path folder, int rounds) throws Exception {
    try (PostgresProcess postgres =
            new PostgresProcess(
                Files.createDirectory(folder.resolve("postgres")), "wal_level=replica");
        TarnServer tarn = new TarnServer(folder.resolve("tarn"), List.of())) {
      List<Callable<Connection>> servers = List.of(postgres::connect, tarn::connect);
      List<List<Double>> rates = List.of(new ArrayList<>(), new ArrayList<>());
      rate(postgres::connect, "warm_up", SECONDS);
      // The JIT compiler takes this long to finish, and meanwhile has one of the cores.
      for (int second = 0; second < WARM_UP_SECONDS; second += SECONDS) {
        rate(tarn::connect, "warm_up_" + second, SECONDS - 1);
      }
      for (int round = 0; round < rounds; round++) {
        for (int i = 0; i < servers.size(); i++) {
          rates.get(i).add(rate(servers.get(i), "round_" + round, SECONDS));
        }
      }
      return Race.share("Inserts/s", "PostgreSQL", rates.get(0), rates.get(1));
    }
  }

  private static double rate(Callable<Connection> server, String table, int seconds)
      throws Exception {
    AtomicLong inserted = new AtomicLong();
    try (Connection control = server.call()) {
      Clients.execute(
          control, "CREATE TABLE " + table + " (id BIGINT PRIMARY KEY, quantity INT, note TEXT)");
      double rate;
      try (Clients clients = new Clients()) {
        clients.add(
            CLIENTS,
            server,
            (connection, random) -> {
              try (PreparedStatement insert =
                  connection.prepareStatement("INSERT INTO " + table + " VALUES (?, ?, ?)")) {
                long id = inserted.incrementAndGet();
                insert.setLong(1, id);
                insert.setInt(2, quantity(id));
                insert.setString(3, note(id));
                insert.execute();
              }
            });
        clients.await(1);
        long before = inserted.get();
        clients.await(seconds);
        rate = (inserted.get() - before) / (double) seconds;
      }
      List<List<String>> expected =
          LongStream.rangeClosed(1, inserted.get())
              .mapToObj(id -> List.of(String.valueOf(id), String.valueOf(quantity(id)), note(id)))
              .toList();
      if (!Clients.rows(control, "SELECT * FROM " + table + " ORDER BY id").equals(expected)) {
        throw new IllegalStateException(table + " holds other rows than were acknowledged");
      }
      return rate;
    }
  }

  private static int quantity(long id) {
    return (int) (id % 100);
  }

  private static String note(long id) {
    return Long.toHexString(Hashes.of(id));
  }
}
