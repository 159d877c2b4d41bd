package dev.tarn.engine.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.table.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterOptimizeTest {
  private static final String FILES =
      "SELECT count(*), count(DISTINCT (partition, bucket)) FROM sys.files WHERE table_name = 't'";

  @TempDir Path folder;
  private ClusterWarehouse warehouse;

  @BeforeEach
  void open() {
    warehouse = new ClusterWarehouse(folder, 3);
  }

  @AfterEach
  void close() {
    warehouse.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          , PRIMARY KEY (id))                                                    | 4 | 7
          , PRIMARY KEY (id, kind)) WITH ('write.delete.granularity' = 'file')   | 4 | 7
          , PRIMARY KEY (id)) PARTITIONED BY (kind) WITH ('format-version' = '2') | 8 | 14
          """)
  void compactsAndRebucketsInOneCommitEach(String layout, long files, long rebucketedFiles) {
    List<List<Object>> rows = fill(layout);

    warehouse.run("OPTIMIZE t");

    assertThat(warehouse.cluster().jobs()).containsExactly("Compacting t");
    assertThat(warehouse.run(FILES)).containsExactly(List.of(files, files));
    assertThat(warehouse.run("FROM t ORDER BY id")).isEqualTo(rows);

    rows = warehouse.run("ALTER TABLE t SET TBLPROPERTIES ('bucket.num' = '7');" + change(3));
    int snapshots = snapshots();
    warehouse.run("OPTIMIZE t");

    assertThat(snapshots()).isEqualTo(snapshots + 1);
    assertThat(warehouse.run(FILES)).containsExactly(List.of(rebucketedFiles, rebucketedFiles));
    assertThat(warehouse.run("FROM t ORDER BY id")).isEqualTo(rows);
    // The index must have let go of the old files, and pruning must find the new ones.
    assertThat(warehouse.run(change(4))).hasSameSizeAs(rows);
    assertThat(warehouse.run("SELECT n FROM t WHERE id = 4 AND kind = 'k0'"))
        .containsExactly(List.of(4));
  }

  @Test
  void rebucketingALogKeepsItsOffsets() {
    String all = "SELECT _bucket, _offset, _appended_at, * FROM t ORDER BY ALL";
    List<List<Object>> rows =
        warehouse.run(
            "CREATE TABLE t (id INT, u UUID[]) WITH ('bucket.key' = 'id');"
                + "INSERT INTO t SELECT i, [uuid(), NULL] FROM range(500) r(i);"
                + "ALTER TABLE t SET TBLPROPERTIES ('bucket.num' = '2');"
                + all);

    assertThat(warehouse.run("OPTIMIZE t;" + all)).hasSize(500).isEqualTo(rows);
    assertThat(warehouse.run(FILES)).containsExactly(List.of(2L, 2L));
  }

  @Test
  void rowsLostOnTheWayFailTheJob() {
    List<List<Object>> rows = fill(", PRIMARY KEY (id))");
    warehouse.run("ALTER TABLE t SET TBLPROPERTIES ('bucket.num' = '2')");
    warehouse.cluster().onTheWay(blocks -> blocks.stream().skip(1).toList());

    assertThatThrownBy(() -> warehouse.run("OPTIMIZE t"))
        .hasMessageContaining("nothing was changed");
    assertThat(warehouse.run("FROM t ORDER BY id")).isEqualTo(rows);
  }

  @Test
  void vacuumRemovesTheFilesOfAttemptsThatDidNotCount() throws IOException {
    fill(", PRIMARY KEY (id))");

    warehouse.run("OPTIMIZE t; VACUUM t");

    try (Stream<Path> files = Files.walk(folder.resolve("tables"))) {
      assertThat(files.filter(file -> file.toString().endsWith(".parquet"))).hasSize(4);
    }
  }

  private List<List<Object>> fill(String layout) {
    return warehouse.run(
        "CREATE TABLE t (id BIGINT, kind STRING, n INT"
            + layout
            + "; INSERT INTO t SELECT i, 'k' || i % 2, 0 FROM range(1000) r(i); CHECKPOINT t;"
            + "DELETE FROM t WHERE id % 10 = 9;"
            + change(2));
  }

  private static String change(int step) {
    return "UPSERT INTO t SELECT id, kind, %1$s FROM t WHERE id %% %1$s = 0; CHECKPOINT t; FROM t ORDER BY id"
        .formatted(step);
  }

  private int snapshots() {
    String json =
        warehouse
            .store()
            .table(TableName.of("t"))
            .orElseThrow()
            .icebergMetadata()
            .orElseThrow()
            .json();
    return json.split("manifest-list", -1).length - 1;
  }
}
