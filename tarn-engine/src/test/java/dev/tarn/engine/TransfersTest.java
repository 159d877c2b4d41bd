package dev.tarn.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Writers, readers, refresh and maintenance together: no answer may show money appear or vanish.
 */
class TransfersTest {
  private static final int ACCOUNTS = 20_000;
  private static final int TRANSFERS = Integer.getInteger("transfers", 40);

  private final AtomicInteger transfersLeft = new AtomicInteger(TRANSFERS);
  private final AtomicInteger routedAnswers = new AtomicInteger();

  @Test
  void theTotalHoldsInEveryAnswer(@TempDir Path folder) throws Exception {
    try (TestWarehouse warehouse = new TestWarehouse(folder)) {
      warehouse.run(
          "CREATE TABLE accounts (id INT PRIMARY KEY, branch INT, balance BIGINT);"
              + "INSERT INTO accounts SELECT i, i % 10, 100 FROM range("
              + ACCOUNTS
              + ") t(i);"
              + "CREATE ANALYTICAL VIEW branches AS SELECT branch, count(*) AS n, sum(balance) AS total, max(balance) AS top FROM accounts GROUP BY 1;"
              + "REFRESH ANALYTICAL VIEWS");
      List<BiConsumer<Session, Random>> roles =
          List.of(
              this::transfer,
              this::transfer,
              this::read,
              this::read,
              this::read,
              (session, random) -> session.execute("REFRESH ANALYTICAL VIEWS"),
              TransfersTest::maintain);
      ExecutorService threads = Executors.newCachedThreadPool();
      List<Future<?>> running = new ArrayList<>();
      for (BiConsumer<Session, Random> role : roles) {
        Random random = new Random(running.size());
        running.add(threads.submit(() -> repeat(warehouse.engine(), role, random)));
      }
      threads.shutdown();
      assertThat(threads.awaitTermination(10, TimeUnit.MINUTES)).isTrue();
      for (Future<?> role : running) {
        role.get();
      }
      assertThat(routedAnswers).hasPositiveValue();
      assertThat(warehouse.value("SELECT count(*) > 0 FROM accounts WHERE balance <> 100"))
          .isEqualTo(true);
    }
  }

  private void repeat(Engine engine, BiConsumer<Session, Random> role, Random random) {
    try (Session session = engine.session(unused -> {})) {
      while (transfersLeft.get() > 0) {
        role.accept(session, random);
      }
    } finally {
      transfersLeft.set(0);
    }
  }

  /** One run of accounts pays the next, and all of them move to another branch. */
  private void transfer(Session session, Random random) {
    int count = random.nextInt(10) == 0 ? 2_500 : 1 + random.nextInt(5);
    int from = random.nextInt(ACCOUNTS - 2 * count);
    session.execute(
        String.format(
            Locale.ROOT,
            "UPDATE accounts SET balance = balance + if(id < %2$d, -%4$d, %4$d), branch = (branch + 1) %% 10 WHERE id >= %1$d AND id < %3$d",
            from,
            from + count,
            from + 2 * count,
            1 + random.nextInt(50)));
    transfersLeft.decrementAndGet();
  }

  private void read(Session session, Random random) {
    session.execute("SET view_routing = " + (random.nextInt(4) == 0 ? "off" : "on"));
    String query =
        List.of(
                "SELECT sum(balance) = 100 * count(*) AND count(*) = "
                    + ACCOUNTS
                    + " FROM accounts",
                "SELECT sum(total) = 100 * sum(n) AND sum(n) = " + ACCOUNTS + " FROM branches",
                // Both sides must come from one version, though only the first can be routed.
                "SELECT (SELECT max(balance) FROM accounts) = (SELECT max(balance + id - id) FROM accounts)")
            .get(random.nextInt(3));
    try (Result result = session.execute(query)) {
      result.next();
      assertThat(result.value(0)).as("%s, from %s", query, result.views()).isEqualTo(true);
      routedAnswers.addAndGet(result.views().size());
    }
  }

  private static void maintain(Session session, Random random) {
    List<String> statements =
        List.of(
            "CHECKPOINT",
            "OPTIMIZE accounts",
            "VACUUM accounts",
            "OPTIMIZE branches",
            "VACUUM branches",
            "ALTER TABLE accounts SET TBLPROPERTIES ('bucket.num' = '"
                + (1 + random.nextInt(4))
                + "')");
    session.execute(statements.get(random.nextInt(statements.size())));
  }
}
