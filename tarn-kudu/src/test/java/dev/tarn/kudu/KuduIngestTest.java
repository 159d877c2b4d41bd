package dev.tarn.kudu;

import static org.apache.kudu.client.AsyncKuduScanner.ReadMode.READ_AT_SNAPSHOT;
import static org.apache.kudu.client.AsyncKuduScanner.ReadMode.READ_LATEST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import dev.tarn.engine.TestWarehouse;
import dev.tarn.ingest.Ingestion;
import dev.tarn.ingest.Summary;
import dev.tarn.ingest.option.Option;
import dev.tarn.ingest.option.OptionValues;
import dev.tarn.kudulocal.LocalKudu;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kudu.ColumnSchema.ColumnSchemaBuilder;
import org.apache.kudu.Schema;
import org.apache.kudu.Type;
import org.apache.kudu.client.AsyncKuduScanner;
import org.apache.kudu.client.CreateTableOptions;
import org.apache.kudu.client.KuduClient;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduPredicate;
import org.apache.kudu.client.KuduScanner;
import org.apache.kudu.client.KuduTable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code tarn ingest --kudu-masters}, into tables that the warehouse does not list. */
@ExtendWith(TestCluster.class)
class KuduIngestTest {
  private static final String PARTS = "impala::Shop.parts";

  @TempDir Path folder;
  private TestWarehouse warehouse;
  private boolean kill;

  @BeforeEach
  void open() throws KuduException {
    createParts(TestCluster.client());
    warehouse =
        new TestWarehouse(
            folder,
            embedded ->
                Intercept.dyingAtCommit(
                    KuduStore.around(embedded, folder, Settings.NONE), () -> kill));
  }

  @AfterEach
  void close() {
    if (warehouse != null) {
      warehouse.close();
    }
  }

  /** A replay on top of the killed run's rows would apply line 1 and refuse lines 2 and 6. */
  @ParameterizedTest(name = "killed first: {0}")
  @ValueSource(booleans = {false, true})
  void everyOperationAppliesOnceAndErrorsNameTheirLines(boolean killedFirst) throws Exception {
    TestCluster.upsert(PARTS, 9, 9, "old");
    Path file =
        Files.writeString(
            folder.resolve("changes.json"),
            """
            {"sdc.operation.type": 3, "id": 1, "name": "early"}
            {"sdc.operation.type": 1, "id": 1, "qty": 1, "name": "bolt"}
            {"sdc.operation.type": 1, "id": 1, "qty": 2, "name": "twice"}
            {"sdc.operation.type": 3, "id": 1, "qty": 3}
            {"sdc.operation.type": 4, "id": 2, "qty": 4, "name": "nut"}
            {"sdc.operation.type": 2, "id": 9}
            {"sdc.operation.type": 2, "id": 8}
            {"sdc.operation.type": 4, "id": 2, "name": null}
            {"sdc.operation.type": 4, "id": 3, "name": "LONG"}
            """
                .replace("LONG", "x".repeat(70_000)));
    if (killedFirst) {
      kill = true;
      assertThatThrownBy(() -> ingest(file, options())).hasMessageContaining("killed");
      assertThat(TestCluster.rows(PARTS)).contains("1|3|bolt");
      kill = false;
    }
    assertThat(ingest(file, options()).errors()).isEqualTo(4);
    assertThat(ingest(file, options()).changes()).isZero();
    assertThat(TestCluster.rows(PARTS)).containsExactlyInAnyOrder("1|3|bolt", "2|4|null");
    assertThat(warehouse.run("SELECT line || ' ' || code FROM sys.errors ORDER BY line"))
        .flatMap(row -> row)
        .containsExactly(
            "1 KEY_NOT_FOUND", "3 DUPLICATE_KEY", "7 KEY_NOT_FOUND", "9 VALUE_OUT_OF_RANGE");
    assertThat(warehouse.run("SHOW TABLES")).isEmpty();
  }

  @Test
  void theOptionsReachTheClientAndTheServer() throws Exception {
    Path file = Files.writeString(folder.resolve("rows.csv"), "id,qty\n" + "1,1\n".repeat(40));
    ingest(file, options());
    assertThat(writes("client_propagated")).isEqualTo(1);
    assertThat(writes("commit_wait")).isZero();

    Set<Thread> before = Thread.getAllStackTraces().keySet();
    ingest(
        file,
        options()
            .set(Option.FROM_START, "true")
            .set(Option.EXTERNAL_CONSISTENCY, "commit-wait")
            .set(Option.MUTATION_BUFFER_SPACE, "10")
            .set(Option.MAX_WORKER_THREADS, "1"));
    assertThat(writes("client_propagated")).isEqualTo(1 + 4);
    assertThat(writes("commit_wait")).isEqualTo(4);
    assertThat(Thread.getAllStackTraces().keySet())
        .filteredOn(thread -> !before.contains(thread) && thread.getName().startsWith("kudu-nio"))
        .hasSize(1);
    assertThat(TestCluster.rows(PARTS)).containsExactly("1|1|null");
  }

  /** Any change that overtook another to its key would be refused, or leave the wrong count. */
  @Test
  void killingOneOfThreeTabletServersLosesNothingUntilASecondIsGone() throws Exception {
    int keys = 9_000;
    try (LocalKudu replicated = LocalKudu.start(3);
        KuduClient client = replicated.client()) {
      KuduTable table = createParts(client);
      int leader =
          replicated
              .tabletServerPorts()
              .indexOf(
                  client
                      .newScanTokenBuilder(table)
                      .build()
                      .get(0)
                      .getTablet()
                      .getLeaderReplica()
                      .getRpcPort());
      StringBuilder lines = new StringBuilder("sdc.operation.type,id,qty\n");
      for (int id = 0; id < keys; id++) {
        for (String change : List.of("1,%d,1\n", "2,%d,\n", "1,%d,2\n", "3,%d,3\n")) {
          lines.append(change.replace("%d", Integer.toString(id)));
        }
      }
      Path file = Files.writeString(folder.resolve("changes.csv"), lines);
      OptionValues options =
          options()
              .set(Option.KUDU_MASTERS, replicated.masters())
              .set(Option.MUTATION_BUFFER_SPACE, "50");
      assertThat(count(client, table, READ_LATEST)).isZero();
      CompletableFuture<Summary> run =
          CompletableFuture.supplyAsync(
              () ->
                  ingest(
                      file,
                      new OptionValues()
                          .overriddenBy(options)
                          .set(Option.OPERATION_TIMEOUT, "60000")));
      // A snapshot could wait for the tablets until the run is over.
      while (!run.isDone() && count(client, table, READ_LATEST) == 0) {
        Thread.onSpinWait();
      }
      replicated.kill(leader);
      assertThat(run).as("the run, when the server was killed").isNotDone();
      assertThat(run.get().errors()).isZero();
      assertThat(run.get().changes()).isEqualTo(4L * keys);
      assertThat(count(client, table, READ_AT_SNAPSHOT)).isEqualTo(keys);

      replicated.kill((leader + 1) % 3);
      assertThatThrownBy(
              () ->
                  ingest(
                      file,
                      options.set(Option.FROM_START, "true").set(Option.OPERATION_TIMEOUT, "700")))
          .hasMessageContainingAll("did not answer", "700 ms for an operation")
          .isInstanceOfSatisfying(
              TarnException.class,
              e -> assertThat(e.code()).isEqualTo(ErrorCode.STORE_UNAVAILABLE));
    }
  }

  @Test
  void aMasterThatNeverAnswersIsGivenUpOn() throws IOException {
    Path file = Files.writeString(folder.resolve("rows.csv"), "id\n1\n");
    try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      String address = "127.0.0.1:" + silent.getLocalPort();
      OptionValues options = options().set(Option.ADMIN_OPERATION_TIMEOUT, "300");
      assertThatThrownBy(() -> ingest(file, options.set(Option.KUDU_MASTERS, address)))
          .hasMessageContainingAll(address + " did not answer", "300 ms for an admin operation");
    }
  }

  private static int count(KuduClient client, KuduTable table, AsyncKuduScanner.ReadMode mode)
      throws KuduException {
    KuduScanner scan =
        client
            .newScannerBuilder(table)
            .readMode(mode)
            .addPredicate(
                KuduPredicate.newComparisonPredicate(
                    table.getSchema().getColumn("qty"), KuduPredicate.ComparisonOp.EQUAL, 3))
            .build();
    int rows = 0;
    while (scan.hasMoreRows()) {
      rows += scan.nextRows().getNumRows();
    }
    return rows;
  }

  /** How many writes to the table the tablet server has counted in a consistency mode. */
  private static int writes(String mode) throws IOException {
    String id = TestCluster.client().openTable(PARTS).getTableId();
    String page =
        TestCluster.servers()
            .page(0, "/metrics?metrics=write_op_duration_" + mode + "&attributes=table_id," + id);
    return new ObjectMapper()
        .readTree(page).findValues("total_count").stream().mapToInt(JsonNode::asInt).sum();
  }

  private static KuduTable createParts(KuduClient client) throws KuduException {
    Schema schema =
        new Schema(
            List.of(
                new ColumnSchemaBuilder("id", Type.INT32).key(true).build(),
                new ColumnSchemaBuilder("qty", Type.INT32).nullable(true).build(),
                new ColumnSchemaBuilder("name", Type.STRING).nullable(true).build()));
    return client.createTable(
        PARTS, schema, new CreateTableOptions().addHashPartitions(List.of("id"), 3));
  }

  private static OptionValues options() {
    return new OptionValues()
        .set(Option.TABLE, PARTS)
        .set(Option.KUDU_MASTERS, TestCluster.servers().masters());
  }

  private Summary ingest(Path file, OptionValues options) {
    return new Ingestion(warehouse.engine().store(), options, notice -> {})
        .applyFiles(List.of(file.toString()), InputStream.nullInputStream());
  }
}
