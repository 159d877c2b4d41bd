package dev.tarn.bench;

import dev.tarn.servers.PostgresProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;

/** Single-row durable inserts from 16 clients, into Tarn and into PostgreSQL. */
final class WireWriteBenchmark {
  private static final int CLIENTS = 16;
  private static final int WARM_UP_SECONDS = 30;
  private static final int SECONDS = 5;

  private WireWriteBenchmark() {}

  static void run(Path folder, int rounds) throws Exception {
    try (PostgresProcess postgres =
            new PostgresProcess(
                Files.createDirectory(folder.resolve("postgres")), "wal_level=replica");
        TarnServer tarn = new TarnServer(folder.resolve("tarn"), List.of())) {
      List<Callable<Connection>> servers = List.of(postgres::connect, tarn::connect);
      List<List<Double>> rates = List.of(new ArrayList<>(), new ArrayList<>());
      rate(postgres::connect, "warm_up", SECONDS);
      for (int second = 0; second < WARM_UP_SECONDS; second += SECONDS) {
        rate(tarn::connect, "warm_up_" + second, SECONDS - 1);
      }
      for (int round = 0; round < rounds; round++) {
        for (int i = 0; i < servers.size(); i++) {
          rates.get(i).add(rate(servers.get(i), "round_" + round, SECONDS));
        }
      }
      Measure.header("Server", "Inserts/s", "Ratio");
      Measure.row("PostgreSQL", Measure.median(rates.get(0)), 1);
      Measure.row(
          "Tarn",
          Measure.median(rates.get(1)),
          Measure.median(rates.get(1)) / Measure.median(rates.get(0)));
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
                insert.setLong(1, inserted.incrementAndGet());
                insert.setInt(2, random.nextInt(100));
                insert.setString(3, Long.toHexString(random.nextLong()));
                insert.execute();
              }
            });
        clients.await(1);
        long before = inserted.get();
        clients.await(seconds);
        rate = (inserted.get() - before) / (double) seconds;
      }
      if (!Clients.rows(control, "SELECT count(*) FROM " + table)
          .equals(List.of(List.of(inserted.toString())))) {
        throw new IllegalStateException("Acknowledged rows are missing from " + table);
      }
      return rate;
    }
  }
}
