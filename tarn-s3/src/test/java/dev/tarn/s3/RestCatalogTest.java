package dev.tarn.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.type.Values;
import dev.tarn.duckdb.DuckConnection;
import dev.tarn.duckdb.DuckDb;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A REST catalog over a folder that all machines see. */
class RestCatalogTest extends SharedCatalogContract {
  private RestServer server;

  @BeforeEach
  void startServer() throws Exception {
    server =
        RestServer.start(temp.resolve("server"), temp.resolve("lake").toString(), new LocalFiles());
  }

  @AfterEach
  @Override
  void stopMachines() throws Exception {
    try (RestServer running = server) {
      super.stopMachines();
    }
  }

  @Override
  Map<String, String> settings() {
    return Settings.of(server.settings())
        .with(Map.of("storage.location", temp.resolve("lake").toString()))
        .all();
  }

  @Override
  int catalogPort() {
    return server.port();
  }

  @Override
  String commitRequest() {
    return "POST /v1/namespaces/public/tables/t ";
  }

  @Override
  List<String> storedFiles() {
    try (Stream<Path> files = Files.walk(temp.resolve("lake"))) {
      return files.filter(Files::isRegularFile).map(Path::toString).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void aViewNoticesThatAnotherEnginesTableWasRegisteredFromOlderMetadata() {
    String query = "SELECT sum(v) FROM orders";
    TableIdentifier name = TableIdentifier.of("public", "orders");
    Machine machine = machine();
    org.apache.iceberg.Table orders =
        server
            .catalog()
            .createTable(
                name,
                new Schema(
                    NestedField.required(1, "id", Types.IntegerType.get()),
                    NestedField.optional(2, "v", Types.IntegerType.get())));
    orders.newAppend().appendFile(data("SELECT i, 1 FROM range(100) AS r(i)")).commit();
    machine.run(
        "CREATE ANALYTICAL VIEW sums AS SELECT sum(v) AS total FROM orders",
        "REFRESH ANALYTICAL VIEW sums");
    String older = ((BaseTable) orders).operations().current().metadataFileLocation();

    // Each round gives other rows the sequence number 2. The last meets a view refreshed there.
    for (int value : List.of(10, 20, 30)) {
      server.catalog().dropTable(name, false);
      server
          .catalog()
          .registerTable(name, older)
          .newAppend()
          .appendFile(data("VALUES (100, " + value + ")"))
          .commit();
      assertThat(machine.rows(query)).containsExactly("" + (100 + value));
      assertThat(machine.rows("SELECT state FROM sys.views")).containsExactly("STALE");
      if (value > 10) {
        machine.run("REFRESH ANALYTICAL VIEW sums");
        assertThat(machine.rows("FROM sums")).containsExactly("" + (100 + value));
      }
    }
  }

  @Test
  void recordsOfANewerFormatAreRefusedByName() {
    machine().close();
    server
        .catalog()
        .loadTable(TableIdentifier.of("tarn_catalog", "records"))
        .updateProperties()
        .set("tarn.format", "99")
        .commit();

    assertThatThrownBy(this::machine).hasMessageContaining("tarn_catalog.records has format 99");
  }

  @Test
  void anotherEnginesCommitTakesNoVersionOfALostLog() throws IOException {
    Machine lost = machine("storage.acknowledge", "log");
    lost.run(CREATE, "INSERT INTO t VALUES (1, 1)", "CHECKPOINT t", "INSERT INTO t VALUES (2, 2)");
    lost.run(
        "CREATE ANALYTICAL VIEW sums AS SELECT sum(v) AS total FROM t",
        "REFRESH ANALYTICAL VIEW sums",
        "CHECKPOINT sums");
    String id = Files.readString(lost.folder.resolve("tables/machine-id")).strip();
    server
        .catalog()
        .loadTable(TableIdentifier.of("public", "t"))
        .newDelete()
        .deleteFromRowFilter(Expressions.alwaysTrue())
        .commit();

    Machine heir = machine("storage.lost-log", id);

    assertThat(heir.rows("SELECT sum(v) FROM t")).containsExactly("null");
    assertThat(heir.table("t").at(2)).isEmpty();
    assertThat(heir.rows("SELECT state FROM sys.views")).containsExactly("STALE");
  }

  @Test
  void aViewOnAnotherEnginesTableFollowsItsDeletes() {
    String query = "SELECT v % 2 AS odd, count(*), max(v) FROM orders GROUP BY 1 ORDER BY 1";
    Machine machine = machine();
    org.apache.iceberg.Table orders =
        server
            .catalog()
            .createTable(
                TableIdentifier.of("public", "Orders"),
                new Schema(
                    NestedField.required(1, "id", Types.IntegerType.get()),
                    NestedField.optional(2, "v", Types.IntegerType.get()),
                    NestedField.optional(
                        3,
                        "place",
                        Types.StructType.of(
                            NestedField.optional(4, "x", Types.IntegerType.get())))));
    orders.newAppend().appendFile(data("SELECT i, i FROM range(100) AS r(i)")).commit();
    machine.run(
        "CREATE ANALYTICAL VIEW tops AS SELECT v % 2 AS odd, count(*) AS n, max(v) AS top FROM orders GROUP BY 1",
        "REFRESH ANALYTICAL VIEW tops");
    long loaded = orders.currentSnapshot().snapshotId();

    DataFile keys = data("VALUES (98, 0), (99, 0)");
    orders
        .newRowDelta()
        .addRows(data("VALUES (99, 500)"))
        .addDeletes(
            FileMetadata.deleteFileBuilder(orders.spec())
                .ofEqualityDeletes(1)
                .withPath(keys.location())
                .withFileSizeInBytes(keys.fileSizeInBytes())
                .withRecordCount(2)
                .build())
        .commit();
    assertThat(machine.viewsUsedBy(query)).containsExactly("tops");
    assertThat(machine.rows(query)).containsExactly("0 50 500", "1 49 97");
    machine.run("REFRESH ANALYTICAL VIEW tops");
    assertThat(machine.rows("SELECT state, last_refresh_mode FROM sys.views"))
        .containsExactly("FRESH INCREMENTAL");
    assertThat(machine.rows("FROM tops ORDER BY 1")).containsExactly("0 50 500", "1 49 97");
    assertThat(machine.rows("SELECT v FROM orders AT (VERSION => 1) WHERE id = 99"))
        .containsExactly("99");

    assertThat(machine.rows("SELECT count(*), max(id) FROM orders WHERE v > 90"))
        .containsExactly("8 99");
    for (String nested :
        List.of(
            "FROM orders",
            "SELECT id FROM orders WHERE place IS NULL",
            "SELECT count(place) FROM orders")) {
      assertThatThrownBy(() -> machine.rows(nested))
          .hasMessageContaining("Cannot read column place");
    }

    orders.manageSnapshots().rollbackTo(loaded).commit();
    assertThat(machine.rows(query)).containsExactly("0 50 98", "1 50 99");
    machine.run("REFRESH ANALYTICAL VIEW tops");
    assertThat(machine.rows("FROM tops ORDER BY 1")).containsExactly("0 50 98", "1 50 99");
    assertFails(ErrorCode.NOT_SUPPORTED, () -> machine.run("DELETE FROM orders"));
  }

  /** Has DuckDB write a file of the other table from pairs of an id and a value. */
  private DataFile data(String pairs) {
    Path file = temp.resolve(UUID.randomUUID() + ".parquet");
    try (DuckDb duck = DuckDb.open(temp);
        DuckConnection connection = duck.connect()) {
      connection.execute(
          "COPY (SELECT a::INT AS id, b::INT AS v, {x: 1} AS place FROM ("
              + pairs
              + ") AS p(a, b)) TO "
              + Values.quote(file.toString())
              + " (FIELD_IDS {id: 1, v: 2, place: {__duckdb_field_id: 3, x: 4}})");
      return DataFiles.builder(PartitionSpec.unpartitioned())
          .withPath(file.toString())
          .withFileSizeInBytes(file.toFile().length())
          .withRecordCount((Long) connection.value("SELECT count(*) FROM (" + pairs + ")"))
          .build();
    }
  }

  private static final class LocalFiles implements FileIO {
    @Override
    public InputFile newInputFile(String location) {
      return org.apache.iceberg.Files.localInput(location);
    }

    @Override
    public OutputFile newOutputFile(String location) {
      return org.apache.iceberg.Files.localOutput(location);
    }

    @Override
    public void deleteFile(String location) {
      Path.of(location).toFile().delete();
    }
  }
}
