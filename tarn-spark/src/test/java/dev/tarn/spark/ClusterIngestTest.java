package dev.tarn.spark;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.TableName;
import dev.tarn.engine.TestWarehouse;
import dev.tarn.engine.cluster.ClusterWarehouse;
import dev.tarn.ingest.Ingestion;
import dev.tarn.ingest.Summary;
import dev.tarn.ingest.option.Option;
import dev.tarn.ingest.option.OptionValues;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ingest on a cluster of threads, held to what a local run makes of the same files. */
class ClusterIngestTest {
  private static final String ROWS = "FROM orders ORDER BY ALL";
  private static final String ERRORS =
      "SELECT source, line, code, message, record FROM sys.errors ORDER BY ALL";

  private final List<String> notices = new ArrayList<>();
  @TempDir Path folder;
  private ClusterWarehouse shared;
  private TestWarehouse local;

  @BeforeEach
  void open() {
    shared = new ClusterWarehouse(folder.resolve("shared"), 5);
    local = new TestWarehouse(folder.resolve("local"));
  }

  @AfterEach
  void close() {
    shared.close();
    local.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "PRIMARY KEY (id))",
        "PRIMARY KEY (shop, id)) PARTITIONED BY (truncate(500, amount)) WITH ('format-version' = '2')",
        "PRIMARY KEY (id)) PARTITION BY RANGE (id) (PARTITION VALUES < 900, PARTITION 905 <= VALUES)"
      })
  void appliesAChangeLogAsALocalRunDoes(String layout) throws IOException {
    OrderLog log = new OrderLog(layout.length(), 1000);
    both("CREATE TABLE orders (" + OrderLog.COLUMNS + ", " + layout);
    log.write(folder.resolve("in/1.json"), 2000);
    log.write(folder.resolve("in/2.json"), 2000);
    ingestBoth(debezium());

    // Stored rows now lie in two layouts and in the log, and the next file takes several splits.
    both(
        "ALTER TABLE orders SET TBLPROPERTIES ('bucket.num' = '3');"
            + "UPDATE orders SET note = 'logged' WHERE id % 50 = 0");
    log.write(folder.resolve("in/3.json"), 12_000);
    long version = version();
    Summary summary = ingestBoth(debezium());

    assertThat(version()).isEqualTo(version + 1);
    assertThat(summary.errors()).isPositive();
    assertThat(shared.cluster().jobs()).filteredOn("Writing orders"::equals).hasSize(2);
    assertThat(ingestBoth(debezium()).changes()).isZero();
    both("UPSERT INTO orders (id, shop, amount) SELECT id, shop, 1 FROM orders WHERE id < 99");
    assertThat(shared.run(ROWS)).isEqualTo(local.run(ROWS));
  }

  @Test
  void aTruncationEmptiesEveryShare() throws IOException {
    OrderLog log = new OrderLog(1, 1000);
    both(
        "CREATE TABLE orders ("
            + OrderLog.COLUMNS
            + ", PRIMARY KEY (id));"
            + "INSERT INTO orders (id, amount) SELECT i, 1 FROM range(5000, 5100) r(i)");
    log.write(folder.resolve("in/1.json"), 500, OrderLog.event("t", "null", "null"));
    log.write(folder.resolve("in/2.json"), 3);

    ingestBoth(debezium());

    assertThat(shared.run(ROWS)).hasSizeBetween(1, 3);
    assertThat(shared.cluster().jobs()).contains("Writing orders");
  }

  @Test
  void aChangeThatNeedsTheStoredRowIsLoadedHere() throws IOException {
    both("CREATE TABLE orders (" + OrderLog.COLUMNS + ", PRIMARY KEY (id))");
    new OrderLog(1, 10)
        .write(
            folder.resolve("in/1.json"),
            100,
            OrderLog.event("c", "null", "{\"id\":20,\"amount\":1,\"note\":\"long\"}"),
            OrderLog.event("d", "{\"id\":20}", "null"),
            OrderLog.event("c", "null", "{\"id\":21,\"amount\":1," + OrderLog.UNAVAILABLE + "}"));

    ingestBoth(debezium());

    assertThat(notices).anyMatch(notice -> notice.startsWith("Loading on this machine"));
    assertThat(shared.run("SELECT note FROM orders WHERE id = 21"))
        .containsExactly(List.of("long"));
  }

  @Test
  void theFirstInsertOfAKeyWins() throws IOException {
    both("CREATE TABLE orders (id INT PRIMARY KEY, n INT)");
    csv("1.csv", 0, 300);
    csv("2.csv", 200, 400);

    Summary summary = ingestBoth(table().set(Option.DEFAULT_OPERATION, "insert"));

    assertThat(summary.errors()).isEqualTo(100);
    assertThat(shared.run("SELECT n FROM orders WHERE id = 250")).containsExactly(List.of(0));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'bucket.key' = 'id'",
        "'bucket.num' = '3'",
        "'client.writer.bucket.no-key-assigner' = 'round_robin'"
      })
  void aLogsOffsetsFollowTheInputWithoutGaps(String policy) throws IOException {
    both(
        "CREATE TABLE orders (id INT, n INT) WITH ("
            + policy
            + ");"
            + "INSERT INTO orders SELECT i, 0 FROM range(10) r(i)");
    csv("1.csv", 10, 20_000);
    csv("2.csv", 20_000, 21_000);

    ingestBoth(table());
    shared.run("INSERT INTO orders SELECT i, 0 FROM range(21000, 21010) r(i)");

    assertThat(
            shared.run(
                """
                SELECT count(*), count(*) FILTER (_offset <> place), count(DISTINCT _bucket) > 1 FROM (
                  SELECT _bucket, _offset, row_number() OVER (PARTITION BY _bucket ORDER BY id) - 1 AS place
                  FROM orders)"""))
        .containsExactly(List.of(21_010L, 0L, true));
    if (policy.contains("bucket.key")) {
      String placed = "SELECT id, _bucket, _offset FROM orders WHERE id < 21000 ORDER BY id";
      assertThat(shared.run(placed)).isEqualTo(local.run(placed));
    }
  }

  @Test
  void rowsThatArriveTwiceFailTheRunAndTheNextOneLoadsThem() throws IOException {
    both("CREATE TABLE orders (id INT, n INT)");
    csv("1.csv", 0, 100);
    shared.cluster().onTheWay(blocks -> Stream.concat(blocks.stream(), blocks.stream()).toList());

    assertThatThrownBy(() -> ingest(shared.store(), table()))
        .hasMessageContaining("nothing was changed");
    assertThat(shared.run(ROWS)).isEmpty();

    shared.cluster().onTheWay(blocks -> blocks);
    assertThat(ingestBoth(table()).changes()).isEqualTo(100);
  }

  @CanIgnoreReturnValue
  private Summary ingestBoth(OptionValues options) {
    Summary expected = ingest(local.engine().store(), options);
    Summary summary = ingest(shared.store(), options);
    assertThat(shared.run(ROWS)).isNotEmpty().isEqualTo(local.run(ROWS));
    assertThat(shared.run(ERRORS)).isEqualTo(local.run(ERRORS));
    assertThat(summary.tables()).isEqualTo(expected.tables());
    return summary;
  }

  @CanIgnoreReturnValue
  private Summary ingest(Store store, OptionValues options) {
    return new Ingestion(store, options, notices::add)
        .applyFiles(List.of(folder.resolve("in").toString()), InputStream.nullInputStream());
  }

  private void csv(String name, int from, int to) throws IOException {
    Files.writeString(
        Files.createDirectories(folder.resolve("in")).resolve(name),
        IntStream.range(from, to)
            .mapToObj(id -> id + "," + from)
            .collect(joining("\n", "id,n\n", "\n")));
  }

  private void both(String script) {
    shared.run(script);
    local.run(script);
  }

  private long version() {
    try (TableVersion current =
        shared.store().table(TableName.of("orders")).orElseThrow().current()) {
      return current.number();
    }
  }

  private static OptionValues table() {
    return new OptionValues().set(Option.TABLE, "orders");
  }

  private static OptionValues debezium() {
    return table().set(Option.CHANGE_LOG_FORMAT, "debezium");
  }
}
