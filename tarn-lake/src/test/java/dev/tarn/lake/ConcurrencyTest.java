package dev.tarn.lake;

import static dev.tarn.lake.TestWarehouse.numbered;
import static dev.tarn.lake.TestWarehouse.read;
import static dev.tarn.lake.TestWarehouse.row;
import static dev.tarn.lake.TestWarehouse.rows;
import static dev.tarn.lake.TestWarehouse.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.change.Operation;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.Maintenance;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.Column;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.lake.state.Tuning;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Real threads: writers in two stores move money between accounts, beside readers and upkeep. */
class ConcurrencyTest extends StoreTest {
  private static final int ACCOUNTS = 60;
  private static final int TRANSFERS = Integer.getInteger("tarn.transfers", 12);

  @Test
  void everyVersionKeepsTheTotal() {
    warehouse.create("id INT key; balance INT", "bucket.num", "2");
    warehouse.commit(Operation.INSERT, numbered(0, ACCOUNTS, 100));
    warehouse.close();
    Tuning tuning =
        new Tuning(
            Clock.systemUTC(), Duration.ofMinutes(1), 8, 12, 1 << 20, 1 << 20, 1 << 10, null);
    ExecutorService threads = Executors.newCachedThreadPool();
    try (DuckDb duck = DuckDb.open(folder);
        Store first = LakeStore.open(warehouse.root, duck, tuning);
        Store second = LakeStore.open(warehouse.root, duck, tuning)) {
      List<Table> tables = List.of(first.tables().get(0), second.tables().get(0));
      CompletableFuture<Void> writers =
          CompletableFuture.allOf(
              IntStream.range(0, 3)
                  .mapToObj(
                      i ->
                          CompletableFuture.runAsync(
                              () -> transfer(tables.get(i % 2), new Random(i)), threads))
                  .toArray(CompletableFuture<?>[]::new));
      List<CompletableFuture<Void>> readers =
          tables.stream()
              .map(
                  table -> CompletableFuture.runAsync(() -> audit(table, writers::isDone), threads))
              .toList();
      writers.join();
      readers.forEach(CompletableFuture::join);
    } finally {
      threads.shutdown();
    }
    warehouse.reopen();
    assertThat(total(warehouse.rows())).isEqualTo(100 * ACCOUNTS);
    warehouse.assertBothRead(warehouse.rows());
    try (TableVersion version = warehouse.table().current()) {
      assertThat(version.number()).isEqualTo(1 + 3 * TRANSFERS);
    }
  }

  private static void transfer(Table table, Random random) {
    for (int i = 0; i < TRANSFERS; i++) {
      try (TableWriter writer = table.writer();
          TableVersion version = table.current()) {
        if (random.nextInt(15) == 0) {
          writer.maintain(new Maintenance.Vacuum());
        }
        List<List<Object>> accounts = new ArrayList<>(rows(version));
        Collections.shuffle(accounts, random);
        for (int at = 0, end = 2 + 2 * random.nextInt(4); at < end; at++) {
          List<Object> account = accounts.get(at);
          List<Object> changed =
              row(account.get(0), (Integer) account.get(1) + (at % 2 == 0 ? 7 : -7));
          assertThat(write(writer, Operation.UPDATE, List.of(changed))).isEmpty();
        }
        writer.commitAndClose(Commit.of("transfer"));
      }
    }
  }

  private static void audit(Table table, BooleanSupplier done) {
    do {
      try (TableVersion version = table.current()) {
        List<Column> columns = version.definition().schema().columns();
        List<List<Object>> accounts = rows(version);
        assertThat(accounts).hasSize(ACCOUNTS);
        assertThat(total(accounts)).isEqualTo(100 * ACCOUNTS);
        version
            .changesSince(Math.max(1, version.number() - 3))
            .ifPresent(
                changes ->
                    assertThat(total(read(changes.added(), columns)))
                        .isEqualTo(total(read(changes.removed(), columns))));
      }
    } while (!done.getAsBoolean());
  }

  private static int total(List<List<Object>> accounts) {
    return accounts.stream().mapToInt(account -> (Integer) account.get(1)).sum();
  }
}
