package dev.tarn.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.StoredFile;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What machines that share a catalog can count on, whichever catalog and storage they use. */
abstract class SharedCatalogContract {
  static final String CREATE =
      "CREATE TABLE t (id INT PRIMARY KEY, v INT) WITH ('bucket.num' = '1')";
  static final String ALL = "SELECT id, v FROM t ORDER BY id";

  @TempDir Path temp;
  private final List<Machine> machines = new ArrayList<>();

  /** The settings of an empty warehouse, the same throughout one test. */
  abstract Map<String, String> settings();

  abstract int catalogPort();

  /** What a client sends to the catalog up to the request that commits to table t. */
  abstract String commitRequest();

  /** The locations of all files below the warehouse's. */
  abstract List<String> storedFiles();

  @AfterEach
  void stopMachines() throws Exception {
    machines.forEach(Machine::close);
  }

  @Test
  void anEmptyMachineTakesOverTablesViewsAndDocuments() {
    String query = "SELECT v % 2 AS odd, sum(v) FROM t GROUP BY 1 ORDER BY 1";
    Machine first = machine();
    first.run(
        CREATE,
        "CREATE SCHEMA other",
        "CREATE TABLE other.copy WITH ('format-version' = '2') AS SELECT 'é''x' AS s",
        "INSERT INTO t SELECT i, i FROM range(100) AS r(i)",
        "CREATE VIEW small AS SELECT * FROM t WHERE id < 2",
        "CREATE ANALYTICAL VIEW sums AS SELECT v % 2 AS odd, sum(v) AS total FROM t GROUP BY 1",
        "REFRESH ANALYTICAL VIEW sums",
        "UPDATE t SET v = 1001 WHERE id = 0",
        "VACUUM t");
    first.store.documents().replace("user", "a/b c", null, "text");

    // The first machine is not closed: all that it acknowledged must be there already.
    Machine second = machine();
    assertThat(second.rows("SELECT * FROM small ORDER BY id")).containsExactly("0 1001", "1 1");
    assertThat(second.rows("SELECT s FROM other.copy")).containsExactly("é'x");
    assertThat(second.store.documents().list("user")).isEqualTo(Map.of("a/b c", "text"));
    assertThat(second.viewsUsedBy(query)).containsExactly("sums");
    second.run(
        "DELETE FROM t WHERE id = 2",
        "ALTER TABLE t ADD COLUMN note STRING",
        "OPTIMIZE t",
        "REFRESH ANALYTICAL VIEW sums");

    assertThat(first.rows("SELECT state, last_refresh_mode FROM sys.views"))
        .containsExactly("FRESH INCREMENTAL");
    assertThat(first.rows(query)).containsExactly("0 2448", "1 3501");
  }

  @Test
  void namesAreSharedAndDroppedTablesLeaveNoFiles() {
    Machine first = machine();
    Machine second = machine();
    long before = second.store.catalogVersion();
    first.run(
        CREATE, "INSERT INTO t VALUES (1, 1)", "CREATE SCHEMA s", "CREATE VIEW s.v AS SELECT 1");
    String id = first.table("t").id();

    assertThat(second.store.catalogVersion()).isNotEqualTo(before);
    assertThat(second.store.schemas()).containsExactly("public", "s");
    assertFails(
        ErrorCode.ALREADY_EXISTS,
        () -> second.store.create(TableName.of("t"), first.table("t").definition()));
    assertFails(ErrorCode.ALREADY_EXISTS, () -> second.store.createSchema("s"));
    assertFails(ErrorCode.OBJECT_IN_USE, () -> second.store.dropSchema("s"));
    first.close();
    second.run("DROP VIEW s.v", "DROP SCHEMA s", "DROP TABLE t");

    assertThat(second.store.tables()).isEmpty();
    assertThat(storedFiles()).noneMatch(file -> file.contains(id));
  }

  @Test
  void ofTwoWritersTheLaterCommitStopsAndChangesNothing() {
    Machine first = machine();
    Machine second = machine();
    first.run(CREATE, "INSERT INTO t VALUES (1, 1), (2, 2)");

    try (TableWriter slow = first.table("t").writer()) {
      Machine.upsert(slow, 1, 10);
      second.run("UPSERT INTO t VALUES (1, 20)");
      assertFails(ErrorCode.COMMIT_CONFLICT, () -> slow.commit(Commit.of("test")));
    }
    // What a writer read before its first write is just as stale.
    try (TableWriter slow = first.table("t").writer()) {
      second.run("UPSERT INTO t VALUES (2, 21)");
      Machine.upsert(slow, 2, 3);
      assertFails(ErrorCode.COMMIT_CONFLICT, () -> slow.commit(Commit.of("test")));
    }
    try (TableWriter slow = first.table("t").writer()) {
      Machine.upsert(slow, 2, 4);
      second.run("OPTIMIZE t");
      assertFails(ErrorCode.COMMIT_CONFLICT, () -> slow.commit(Commit.of("test")));
    }
    first.run("UPDATE t SET v = v + 1");

    assertThat(second.rows(ALL)).containsExactly("1 21", "2 22");
  }

  @Test
  void racingMachinesLoseNoIncrement() {
    List<Machine> racers = List.of(machine(), machine());
    racers.get(0).run(CREATE, "INSERT INTO t VALUES (1, 0)");

    racers.stream()
        .map(
            racer ->
                CompletableFuture.runAsync(
                    () -> increment(racer, 5), task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);

    assertThat(racers.get(1).rows(ALL)).containsExactly("1 10");
    assertThat(racers.get(0).store.documents().get("test", "count")).contains("x".repeat(10));
  }

  private static void increment(Machine machine, int times) {
    for (int done = 0; done < times; ) {
      try {
        machine.run("UPDATE t SET v = v + 1");
        machine.store.documents().update("test", "count", old -> Optional.of(old.orElse("") + "x"));
        done++;
      } catch (TarnException e) {
        assertThat(e.code()).as(e.getMessage()).isEqualTo(ErrorCode.COMMIT_CONFLICT);
      }
    }
  }

  @Test
  void vacuumSparesAnotherMachinesReaderAndUnfinishedWriter() {
    Machine busy = machine("test.spill", "true", "storage.cache-size", "0");
    Machine cleaner = machine();
    cleaner.run(CREATE, "INSERT INTO t VALUES (1, 1)");
    String original = cleaner.rows("SELECT path FROM sys.files").get(0);

    try (TableVersion read = busy.table("t").current()) {
      cleaner.run("UPDATE t SET v = 2", "OPTIMIZE t", "VACUUM t");
      assertThat(read.files()).map(StoredFile::path).containsExactly(original);
      assertThat(storedFiles()).contains(original);
    }
    try (TableWriter writer = busy.table("t").writer()) {
      int files = storedFiles().stream().filter(file -> file.endsWith(".parquet")).toList().size();
      Machine.upsert(writer, 3, 3);
      cleaner.run("VACUUM t");
      assertThat(storedFiles()).filteredOn(file -> file.endsWith(".parquet")).hasSize(files + 1);
      writer.commit(Commit.of("test"));
    }
    busy.close();
    cleaner.run("VACUUM t");

    assertThat(storedFiles()).doesNotContain(original);
    assertThat(machine().rows(ALL)).containsExactly("1 2", "3 3");
  }

  @Test
  void whatAFailedWriterLeftGoesAfterThreeDays() {
    Machine failed = machine("test.spill", "true");
    failed.run(CREATE);
    TableWriter writer = failed.table("t").writer();
    Machine.upsert(writer, 1, 1);
    assertThat(storedFiles()).anyMatch(file -> file.endsWith(".parquet"));

    try (Machine later = new Machine(temp.resolve("later"), settings(), Duration.ofDays(4))) {
      later.run("VACUUM t");
    }

    assertThat(storedFiles()).noneMatch(file -> file.endsWith(".parquet"));
    writer.close();
  }

  @Test
  void aTableInOneMachinesLogIsClosedToTheOthers() {
    Machine logging = machine("storage.acknowledge", "log");
    Machine other = machine();
    logging.run(CREATE, "INSERT INTO t VALUES (1, 1)");

    assertThat(other.rows(ALL)).isEmpty();
    assertFails(ErrorCode.TABLE_LOCKED, () -> other.run("INSERT INTO t VALUES (2, 2)"));
    logging.close();
    other.run("INSERT INTO t VALUES (2, 2)");

    assertThat(other.rows(ALL)).containsExactly("1 1", "2 2");
  }

  @Test
  void aLostLogIsGivenUpOnlyByNameAndItsVersionsAreNotReused() throws IOException {
    Machine lost = machine("storage.acknowledge", "log");
    lost.run(CREATE, "INSERT INTO t VALUES (1, 1)", "CHECKPOINT t", "INSERT INTO t VALUES (2, 2)");
    String id = Files.readString(lost.folder.resolve("tables/machine-id")).strip();

    assertThatThrownBy(
            () -> machine("storage.lost-log", "another").run("INSERT INTO t VALUES (3, 3)"))
        .hasMessageContaining("storage.lost-log: " + id);
    Machine heir = machine("storage.lost-log", id);
    heir.run("INSERT INTO t VALUES (3, 3)");

    assertThat(heir.rows(ALL)).containsExactly("1 1", "3 3");
    assertThat(heir.table("t").at(2)).isEmpty();
    assertThat(lost.rows(ALL)).containsExactly("1 1", "3 3");
  }

  @Test
  void aCommitWhoseAnswerIsLostDeletesNothing() throws IOException {
    try (FaultyLink link = new FaultyLink(catalogPort())) {
      String uri = settings().get("catalog.uri").replace(":" + catalogPort(), ":" + link.port());
      // Without a cache, each read shows that the stored files are there.
      try (Machine machine =
          machine(
              "catalog.uri",
              uri,
              "storage.cache-size",
              "0",
              "catalog.prepareThreshold",
              "0",
              "catalog.rest.client.max-retries",
              "1")) {
        machine.run(CREATE);

        link.arm(commitRequest(), FaultyLink.Fault.LOSE_ANSWER);
        machine.run("INSERT INTO t VALUES (1, 1)");
        assertThat(link.isArmed()).isFalse();

        link.arm(commitRequest(), FaultyLink.Fault.LOSE_REQUEST);
        assertFails(ErrorCode.COMMIT_UNKNOWN, () -> machine.run("INSERT INTO t VALUES (2, 2)"));

        link.arm(commitRequest(), FaultyLink.Fault.LOSE_ANSWER_AND_SERVER);
        assertFails(ErrorCode.COMMIT_UNKNOWN, () -> machine.run("INSERT INTO t VALUES (3, 3)"));
        assertFails(ErrorCode.STORE_UNAVAILABLE, () -> machine.rows(ALL));

        link.restore();
        machine.run("UPSERT INTO t VALUES (3, 4)");
        assertThat(machine.rows(ALL)).containsExactly("1 1", "3 4");
      }
    }
  }

  /** A machine with an empty folder, and settings beyond the warehouse's as keys and values. */
  Machine machine(String... more) {
    Map<String, String> settings = new HashMap<>(settings());
    for (int i = 0; i < more.length; i += 2) {
      settings.put(more[i], more[i + 1]);
    }
    Machine machine =
        new Machine(temp.resolve("machine" + machines.size()), settings, Duration.ZERO);
    machines.add(machine);
    return machine;
  }

  static void assertFails(ErrorCode code, ThrowingCallable work) {
    assertThatThrownBy(work)
        .isInstanceOfSatisfying(
            TarnException.class, e -> assertThat(e.code()).as(e.getMessage()).isEqualTo(code));
  }
}
