package dev.tarn.engine.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableWriter;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.engine.Engine;
import dev.tarn.engine.Session;
import dev.tarn.engine.TestWarehouse;
import dev.tarn.engine.routing.Answer;
import dev.tarn.lake.LakeStore;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RefreshTest {
  private static final String TOTALS =
      "SELECT branch, sum(balance), max(balance) FROM accounts GROUP BY branch";
  private static final String TOTAL = "SELECT sum(balance)::BIGINT FROM accounts";
  private static final String STORED_TOTAL = "SELECT sum(total)::BIGINT FROM branches";
  private static final String REFRESH = "REFRESH ANALYTICAL VIEW branches";

  @TempDir Path folder;
  private TestWarehouse warehouse;

  @BeforeEach
  void create() {
    warehouse = new TestWarehouse(folder);
    warehouse.run(
        """
        CREATE TABLE accounts (id INT PRIMARY KEY, branch INT, balance INT) WITH ('maintenance.enabled' = 'false');
        INSERT INTO accounts SELECT i, i % 5, 10 FROM range(1000) r(i);
        CHECKPOINT;
        CREATE ANALYTICAL VIEW branches AS
          SELECT branch, sum(balance) AS total, max(balance) AS top FROM accounts GROUP BY branch;
        """
            + REFRESH);
  }

  @AfterEach
  void close() {
    warehouse.close();
  }

  @Test
  void anIncrementalRefreshReadsNoUnchangedFile() throws IOException {
    List<List<Object>> untouched =
        warehouse.run("SELECT path FROM sys.files WHERE table_name = 'accounts'");
    warehouse.run(
        "INSERT INTO accounts VALUES (-1, 0, 7), (-2, 9, 1); CHECKPOINT; UPSERT INTO accounts VALUES (-1, 1, 5)");
    for (List<Object> file : untouched) {
      Files.delete(Path.of((String) file.get(0)));
    }

    assertThat(warehouse.value(TOTAL)).isEqualTo(10_006L);
    warehouse.run(REFRESH);

    assertThat(warehouse.value(STORED_TOTAL)).isEqualTo(10_006L);
    assertThatThrownBy(() -> warehouse.run("REFRESH FULL ANALYTICAL VIEW branches"))
        .hasMessageContaining(".parquet");
    assertThat(warehouse.value(STORED_TOTAL)).isEqualTo(10_006L);
  }

  @Test
  void rowsThatArriveDuringARefreshBelongToTheNext() {
    warehouse.run("INSERT INTO accounts VALUES (-1, 0, 1)");
    AtomicInteger arrivals = new AtomicInteger();

    refreshWith(
        "pin",
        () ->
            warehouse.run(
                "INSERT INTO accounts VALUES ("
                    + (5000 + arrivals.incrementAndGet())
                    + ", 0, 100)"));

    assertThat(arrivals).hasPositiveValue();
    assertThat(warehouse.value(STORED_TOTAL)).isEqualTo(10_001L);
    assertThat(warehouse.value("SELECT state FROM sys.views")).isEqualTo("STALE");
    warehouse.run(REFRESH);
    assertThat(warehouse.value(STORED_TOTAL)).isEqualTo(10_001L + 100L * arrivals.get());
  }

  @Test
  void aRefreshThatFailsAtItsCommitLeavesTheViewAndItsHistory() {
    warehouse.run("DELETE FROM accounts WHERE id < 10");

    assertThatThrownBy(
            () ->
                refreshWith(
                    "commit",
                    () -> {
                      throw new TarnException(ErrorCode.STORAGE_FAILED, "The disk is full");
                    }))
        .hasMessageContaining("disk is full");
    warehouse.run("OPTIMIZE accounts; VACUUM accounts");
    warehouse.reopen();

    assertThat(warehouse.value(STORED_TOTAL)).isEqualTo(10_000L);
    warehouse.run(REFRESH);
    assertThat(warehouse.run("SELECT (" + STORED_TOTAL + "), last_refresh_mode FROM sys.views"))
        .containsExactly(List.of(9_900L, "INCREMENTAL"));
  }

  @Test
  void transfersKeepTheirTotalBesideRefreshAndCompaction() {
    CompletableFuture<Void> work =
        CompletableFuture.allOf(
            repeat(
                40,
                i ->
                    "UPDATE accounts SET balance = balance + if(id = "
                        + i
                        + ", 3, -3) WHERE id IN ("
                        + i
                        + ", "
                        + (i + 501)
                        + ")"),
            repeat(12, i -> REFRESH + (i % 3 == 0 ? "; OPTIMIZE accounts; VACUUM accounts" : "")));
    do {
      assertThat(warehouse.value(TOTAL)).isEqualTo(10_000L);
      assertThat(warehouse.value(STORED_TOTAL)).isEqualTo(10_000L);
    } while (!work.isDone());
    work.join();

    Answer routed = Answer.of(warehouse, TOTALS);
    assertThat(routed.isRouted()).isTrue();
    routed.assertSameAs(Answer.unrouted(warehouse, TOTALS), TOTALS);
  }

  private CompletableFuture<Void> repeat(int times, IntFunction<String> script) {
    return CompletableFuture.runAsync(
        () -> {
          try (Session session = warehouse.engine().session(notice -> {})) {
            IntStream.range(0, times).forEach(i -> TestWarehouse.run(session, script.apply(i)));
          }
        },
        task -> new Thread(task).start());
  }

  /** Refreshes as another process would, running an action before each call of a store's method. */
  private void refreshWith(String method, Runnable action) {
    try (DuckDb duck = DuckDb.open(folder.resolve("tmp"));
        Engine engine =
            new Engine(hooked(Store.class, LakeStore.open(folder, duck), method, action), duck);
        Session session = engine.session(notice -> {})) {
      TestWarehouse.run(session, REFRESH);
    }
  }

  private static <T> T hooked(Class<T> type, T target, String name, Runnable action) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              if (method.getName().equals(name)) {
                action.run();
              }
              try {
                return hookedResult(method.invoke(target, arguments), name, action);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }

  private static Object hookedResult(Object result, String name, Runnable action) {
    if (result instanceof Optional<?> optional) {
      return optional.map(value -> hookedResult(value, name, action));
    }
    if (result instanceof Table table) {
      return hooked(Table.class, table, name, action);
    }
    return result instanceof TableWriter writer
        ? hooked(TableWriter.class, writer, name, action)
        : result;
  }
}
