package dev.tarn.s3;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.store.StoredFile;
import dev.tarn.core.store.TableVersion;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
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
  void aViewOnAnotherEnginesTableFollowsItsDeletes() {
    String query = "SELECT v % 2 AS odd, count(*), max(v) FROM orders GROUP BY 1 ORDER BY 1";
    Machine machine = machine();
    // Tarn's own writer makes the Parquet files, whose field ids are those of the other table.
    Function<String, StoredFile> file =
        rows -> {
          String name = "file" + machine.store.tables().size();
          machine.run(CREATE.replace(" t ", " " + name + " "), "INSERT INTO " + name + " " + rows);
          try (TableVersion version = machine.table(name).current()) {
            return version.files().get(0);
          }
        };
    org.apache.iceberg.Table orders =
        server
            .catalog()
            .createTable(
                TableIdentifier.of("public", "Orders"),
                new Schema(
                    NestedField.required(1, "id", Types.IntegerType.get()),
                    NestedField.optional(2, "v", Types.IntegerType.get())));
    orders.newAppend().appendFile(data(file.apply("SELECT i, i FROM range(100) AS r(i)"))).commit();
    machine.run(
        "CREATE ANALYTICAL VIEW tops AS SELECT v % 2 AS odd, count(*) AS n, max(v) AS top FROM orders GROUP BY 1",
        "REFRESH ANALYTICAL VIEW tops");
    long loaded = orders.currentSnapshot().snapshotId();

    StoredFile keys = file.apply("VALUES (98, 0), (99, 0)");
    orders
        .newRowDelta()
        .addRows(data(file.apply("VALUES (99, 500)")))
        .addDeletes(
            FileMetadata.deleteFileBuilder(orders.spec())
                .ofEqualityDeletes(1)
                .withPath(keys.path())
                .withFileSizeInBytes(keys.sizeBytes())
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

    orders.manageSnapshots().rollbackTo(loaded).commit();
    assertThat(machine.rows(query)).containsExactly("0 50 98", "1 50 99");
    machine.run("REFRESH ANALYTICAL VIEW tops");
    assertThat(machine.rows("FROM tops ORDER BY 1")).containsExactly("0 50 98", "1 50 99");
    assertFails(ErrorCode.NOT_SUPPORTED, () -> machine.run("DELETE FROM orders"));
  }

  private static DataFile data(StoredFile file) {
    return DataFiles.builder(PartitionSpec.unpartitioned())
        .withPath(file.path())
        .withFileSizeInBytes(file.sizeBytes())
        .withRecordCount(file.recordCount())
        .build();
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
