package dev.tarn.kudu;

import static dev.tarn.core.change.ChangeBatchBuilder.ABSENT;
import static dev.tarn.kudu.StoreContract.change;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.change.Operation;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.store.TableWriter.OnRejection;
import dev.tarn.core.table.TableName;
import dev.tarn.engine.TestWarehouse;
import dev.tarn.engine.script.ScriptRunner;
import dev.tarn.kudu.write.KuduWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.kudu.ColumnSchema.ColumnSchemaBuilder;
import org.apache.kudu.Schema;
import org.apache.kudu.Type;
import org.apache.kudu.client.AlterTableOptions;
import org.apache.kudu.client.CreateTableOptions;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduSession;
import org.apache.kudu.client.PartialRow;
import org.apache.kudu.util.CharUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Tables that another system made, and goes on writing and altering. */
@ExtendWith(TestCluster.class)
class SharedTablesTest {
  private static final String PARTS = "impala::Shop.parts";
  private static final Schema SCHEMA =
      new Schema(
          List.of(
              new ColumnSchemaBuilder("id", Type.INT32).key(true).build(),
              new ColumnSchemaBuilder("qty", Type.INT32).nullable(true).defaultValue(5).build(),
              new ColumnSchemaBuilder("Name", Type.VARCHAR)
                  .typeAttributes(CharUtil.typeAttributes(4))
                  .nullable(true)
                  .build()));

  @TempDir Path folder;
  private TestWarehouse warehouse;

  @BeforeEach
  void attach() throws KuduException {
    createParts();
    for (int id : List.of(1, 2, 3, 4, 5, 11)) {
      TestCluster.upsert(PARTS, id, id, "bolt");
    }
    // No cluster is set for the warehouse, so the table names its own.
    warehouse =
        new TestWarehouse(folder, embedded -> KuduStore.around(embedded, folder, Settings.NONE));
    warehouse.run(
        "CREATE EXTERNAL TABLE parts STORED AS KUDU TBLPROPERTIES ('kudu.table_name' = '"
            + PARTS
            + "', 'kudu.master_addresses' = '"
            + TestCluster.servers().masters()
            + "')");
  }

  @AfterEach
  void close() {
    if (warehouse != null) {
      warehouse.close();
    }
  }

  @Test
  void anAttachedTableIsReadAndWrittenButNeverDropped() throws KuduException {
    String ddl = (String) warehouse.value("SHOW CREATE TABLE parts");
    assertThat(ddl).contains("qty INT DEFAULT 5", "HASH (id) PARTITIONS 2", "10 <= VALUES < 20");
    script(
        """
        statement ok
        UPSERT INTO parts (id, name) VALUES (1, 'nut'), (12, 'gear')

        statement error VALUE_OUT_OF_RANGE.*VARCHAR\\(4\\)
        INSERT INTO parts VALUES (13, 1, 'cog'), (14, 1, 'washer')

        statement error NOT_SUPPORTED.*'external'
        ALTER TABLE parts SET TBLPROPERTIES ('external' = 'false')

        statement ok
        DROP TABLE parts
        """);
    assertThat(TestCluster.rows(PARTS)).hasSize(7).contains("1|1|nut", "12|5|gear");

    warehouse.run(ddl);
    assertThat(warehouse.value("SELECT count(*) FROM parts")).isEqualTo(7L);
    warehouse.run("DROP TABLE parts");
    assertThat(TestCluster.client().tableExists(PARTS)).isTrue();
    assertThatThrownBy(() -> warehouse.run(ddl.replace("qty INT", "qty BIGINT")))
        .hasMessageContaining("has the columns (id INT, qty INT, name STRING)");
    assertThatThrownBy(() -> warehouse.run(ddl.replace("::Shop", "::shop")))
        .hasMessageContaining("has no table impala::shop.parts");
  }

  @Test
  void kuduPrunesFiltersAndProjects() {
    assertThat(scanOf("SELECT name FROM parts WHERE id = 11"))
        .isEqualTo("1 of 4 tablets, 1 rows, 2 of 3 columns");
    assertThat(scanOf("SELECT sum(id) FROM parts WHERE id < 10 AND qty >= 4"))
        .isEqualTo("2 of 4 tablets, 2 rows, 2 of 3 columns");
    assertThat(scanOf("SELECT count(*) FROM parts"))
        .isEqualTo("4 of 4 tablets, 6 rows, 0 of 3 columns");
    assertThat(scanOf("FROM parts WHERE id = 1 OR id = 3")).contains(" 2 rows, 3 of 3 columns");
    assertThat(scanOf("FROM parts WHERE id > 100")).startsWith("0 of 4 tablets, 0 rows");
  }

  @Test
  void aViewNoticesWhatNoDiffScanShows() throws KuduException {
    warehouse.run(
        "CREATE ANALYTICAL VIEW v AS SELECT sum(qty) FROM parts; REFRESH ANALYTICAL VIEW v");
    assertSum(26, "FRESH");

    alter(new AlterTableOptions().dropRangePartition(bound(10), bound(20)));
    alter(new AlterTableOptions().addRangePartition(bound(10), bound(20)));
    assertSum(15, "STALE");
    warehouse.run("REFRESH ANALYTICAL VIEW v");
    assertSum(15, "FRESH");

    alter(
        new AlterTableOptions()
            .dropRangePartition(bound(0), bound(10))
            .dropRangePartition(bound(10), bound(20)));
    assertSum(0, "STALE");
    warehouse.run("REFRESH ANALYTICAL VIEW v");
    assertSum(0, "FRESH");

    TestCluster.client().deleteTable(PARTS);
    assertThatThrownBy(() -> warehouse.run("FROM parts"))
        .hasMessageContaining(PARTS + " behind parts was dropped");
    assertThat(warehouse.value("SELECT state FROM sys.views")).isEqualTo("INVALID");
    createParts();
    TestCluster.upsert(PARTS, 1, 42);
    assertSum(42, "STALE");
    warehouse.run("REFRESH ANALYTICAL VIEW v");

    alter(new AlterTableOptions().dropColumn("qty"));
    alter(new AlterTableOptions().addColumn("qty", Type.INT32, 3));
    assertSum(3, "INVALID");
  }

  @Test
  void takingRowsBackSparesWhatOthersWrote() throws KuduException {
    try (TableWriter writer = table().writer()) {
      StoreContract.write(
          writer,
          OnRejection.SKIP,
          change(Operation.UPDATE, 1, 100),
          change(Operation.UPDATE, 4, 100));
      TestCluster.upsert(PARTS, 1, ABSENT, "ours");
      TestCluster.upsert(PARTS, 6, 6, "race");
      TestCluster.upsert(PARTS, 2, 200);
      TestCluster.delete(PARTS, 4);
      StoreContract.write(
          writer,
          OnRejection.SKIP,
          change(Operation.INSERT, 6, 0, "lost"),
          change(Operation.INSERT, 7, 7, "new"),
          change(Operation.DELETE, 3));
    }
    assertThat(TestCluster.rows(PARTS))
        .containsExactlyInAnyOrder(
            "1|1|ours", "2|200|bolt", "3|3|bolt", "5|5|bolt", "6|6|race", "11|11|bolt");
  }

  @Test
  void aJournalThatIsCutShortOrDamagedStillLetsTheNextWriterIn() throws Exception {
    Path journal = folder.resolve("kudu/" + table().id() + ".journal");
    KuduWriter killed = (KuduWriter) table().writer();
    StoreContract.write(killed, OnRejection.SKIP, change(Operation.INSERT, 7));
    int firstFlush = (int) Files.size(journal);
    StoreContract.write(killed, OnRejection.SKIP, change(Operation.INSERT, 8));
    killed.abandon();
    byte[] whole = Files.readAllBytes(journal);
    byte[] damaged = whole.clone();
    damaged[20] ^= 1;
    for (byte[] useless : List.of(new byte[0], Arrays.copyOf(whole, 30), new byte[64], damaged)) {
      Files.write(journal, useless);
      table().writer().close();
      assertThat(TestCluster.rows(PARTS, "id")).contains("7", "8");
    }
    Files.write(journal, Arrays.copyOf(whole, firstFlush + 9));
    // A query clears up too.
    assertThat(warehouse.value("SELECT count(*) FROM parts")).isEqualTo(7L);
    assertThat(TestCluster.rows(PARTS, "id")).contains("8").doesNotContain("7");
    assertThat(journal).doesNotExist();
  }

  @Test
  void aFailedStatementPutsBackRowsThatOnlyOtherClientsCanMake() throws KuduException {
    TestCluster.client()
        .createTable(
            "numbered",
            new Schema(
                List.of(
                    new ColumnSchemaBuilder("id", Type.INT32).nonUniqueKey(true).build(),
                    new ColumnSchemaBuilder("qty", Type.INT32).build())),
            new CreateTableOptions().addHashPartitions(List.of("id"), 2));
    KuduSession session = TestCluster.client().newSession();
    for (int qty = 0; qty < 2; qty++) {
      org.apache.kudu.client.Operation insert =
          TestCluster.client().openTable("numbered").newInsert();
      insert.getRow().addInt("id", 1);
      insert.getRow().addInt("qty", qty);
      session.apply(insert);
    }
    List<String> numbered = TestCluster.rows("numbered");
    warehouse.run(
        "CREATE EXTERNAL TABLE numbered STORED AS KUDU TBLPROPERTIES ('kudu.table_name' = 'numbered', 'kudu.master_addresses' = '"
            + TestCluster.servers().masters()
            + "')");
    script("statement error NOT_SUPPORTED.*numbers the rows\nUPDATE numbered SET id = id + 1");
    assertThat(TestCluster.rows("numbered")).hasSize(2).isEqualTo(numbered);

    alter(
        new AlterTableOptions()
            .addColumn(
                new ColumnSchemaBuilder("born", Type.INT32)
                    .nullable(true)
                    .immutable(true)
                    .build()));
    script(
        """
        statement ok
        INSERT INTO parts VALUES (6, 6, '🔩🔩🔩🔩', 1990), (7, 7, 'nut', 2000)

        statement ok
        UPDATE parts SET qty = qty * 10 WHERE id = 6

        # Two rows swap keys before a third is refused.
        statement error NO_RANGE_PARTITION
        UPDATE parts SET id = CASE id WHEN 11 THEN 99 ELSE 13 - id END WHERE id IN (6, 7, 11)
        """);
    assertThat(TestCluster.rows(PARTS))
        .contains("6|60|🔩🔩🔩🔩|1990", "7|7|nut|2000", "11|11|bolt|null");
  }

  @Test
  void textThatIsNotUtf8IsAnError() throws KuduException {
    alter(new AlterTableOptions().addNullableColumn("note", Type.STRING));
    org.apache.kudu.client.Operation upsert = TestCluster.client().openTable(PARTS).newUpsert();
    upsert.getRow().addInt("id", 1);
    upsert.getRow().addStringUtf8("note", new byte[] {(byte) 0xE9});
    TestCluster.client().newSession().apply(upsert);
    // Many times, since whether DuckDB asks the failed scan again depends on its threads.
    for (int i = 0; i < 20; i++) {
      script("statement error DATA_DAMAGED.*column note\nSELECT note FROM parts");
    }
    assertThat(warehouse.value("SELECT max(id) FROM parts")).isEqualTo(11);
  }

  private void assertSum(long sum, String state) {
    assertThat(warehouse.value("SELECT coalesce(sum(qty), 0)::BIGINT FROM parts")).isEqualTo(sum);
    assertThat(warehouse.value("SELECT state FROM sys.views")).isEqualTo(state);
  }

  private String scanOf(String query) {
    return warehouse.run("EXPLAIN " + query).stream()
        .filter(step -> step.get(0).equals("scan"))
        .map(step -> (String) step.get(2))
        .collect(joining());
  }

  private Table table() {
    return warehouse.engine().store().table(TableName.of("parts")).orElseThrow();
  }

  private void script(String text) {
    new ScriptRunner(warehouse).run("script", text.lines().toList());
  }

  private static void createParts() throws KuduException {
    TestCluster.client()
        .createTable(
            PARTS,
            SCHEMA,
            new CreateTableOptions()
                .addHashPartitions(List.of("id"), 2)
                .addRangePartition(bound(0), bound(10))
                .addRangePartition(bound(10), bound(20)));
  }

  private static void alter(AlterTableOptions change) throws KuduException {
    TestCluster.client().alterTable(PARTS, change);
  }

  private static PartialRow bound(int id) {
    PartialRow row = SCHEMA.newPartialRow();
    row.addInt("id", id);
    return row;
  }
}
