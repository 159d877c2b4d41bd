package dev.tarn.engine.dml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.Alteration;
import dev.tarn.core.table.TableName;
import dev.tarn.engine.Session;
import dev.tarn.engine.TestWarehouse;
import dev.tarn.lake.io.Disk;
import dev.tarn.lake.io.DiskEvents;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SharedCommitsTest {
  @TempDir Path folder;
  private TestWarehouse warehouse;
  private final List<Session> sessions = new ArrayList<>();

  @BeforeEach
  void open() {
    warehouse = new TestWarehouse(folder);
    warehouse.run("CREATE TABLE t (id INT PRIMARY KEY, n INT, m INT DEFAULT 7)");
    warehouse.run("INSERT INTO t VALUES (0, 0, 0)");
  }

  @AfterEach
  void close() {
    Disk.listen(DiskEvents.NONE);
    sessions.forEach(Session::close);
    warehouse.close();
  }

  @Test
  void eachStatementHasItsOwnVerdict() throws Exception {
    List<Future<?>> inserts;
    try (TableWriter busy = writer()) {
      inserts =
          queue(
              "INSERT INTO t VALUES (0, 1, 1)",
              "INSERT INTO t VALUES (1, 2, 2)",
              "INSERT INTO t VALUES (NULL, 3, 3)",
              "INSERT INTO t (n, id) VALUES (4, 2)",
              "INSERT INTO t VALUES (1, 2, 2)");
    }
    assertFails(inserts.get(0), ErrorCode.DUPLICATE_KEY);
    inserts.get(1).get();
    assertFails(inserts.get(2), ErrorCode.NULL_NOT_ALLOWED);
    inserts.get(3).get();
    assertFails(inserts.get(4), ErrorCode.DUPLICATE_KEY);
    assertThat(warehouse.run("FROM t ORDER BY id"))
        .containsExactly(List.of(0, 0, 0), List.of(1, 2, 2), List.of(2, 4, 7));
  }

  @Test
  void upsertsOfOneKeyBuildOnEachOther() throws Exception {
    List<Future<?>> upserts;
    try (TableWriter busy = writer()) {
      upserts = queue("UPSERT INTO t (id, n) VALUES (0, 1)", "UPSERT INTO t (id, m) VALUES (0, 2)");
    }
    for (Future<?> upsert : upserts) {
      upsert.get();
    }
    assertThat(warehouse.run("FROM t")).containsExactly(List.of(0, 1, 2));
  }

  @Test
  void aCancelledStatementTakesNoOtherWithIt() throws Exception {
    List<Future<?>> inserts;
    try (TableWriter busy = writer()) {
      inserts = queue(insert(1), insert(2), insert(3));
      sessions.get(1).cancel();
      assertFails(inserts.get(1), ErrorCode.CANCELLED);
      sessions.get(0).cancel();
    }
    assertFails(inserts.get(0), ErrorCode.CANCELLED);
    inserts.get(2).get();
    assertThat(warehouse.run("SELECT id FROM t ORDER BY id"))
        .containsExactly(List.of(0), List.of(3));
  }

  @Test
  void noStatementIsAcknowledgedWithoutTheSync() {
    List<Future<?>> inserts;
    try (TableWriter busy = writer()) {
      inserts = queue(insert(1), insert(2), insert(3));
      Disk.listen(
          (step, path) -> {
            if (step == DiskEvents.Step.SYNC) {
              throw new IOException("the disk is gone");
            }
          });
    }
    for (Future<?> insert : inserts) {
      assertThatThrownBy(insert::get).hasRootCauseMessage("the disk is gone");
    }
  }

  @Test
  void rowsThatWaitedFollowAChangeOfColumns() throws Exception {
    List<Future<?>> inserts;
    try (TableWriter busy = writer()) {
      inserts = queue("INSERT INTO t (id, m) VALUES (1, 1)", "INSERT INTO t (id, m) VALUES (2, 2)");
      busy.alter(new Alteration.DropColumn("n"));
    }
    for (Future<?> insert : inserts) {
      insert.get();
    }
    assertThat(warehouse.run("FROM t ORDER BY id"))
        .containsExactly(List.of(0, 0), List.of(1, 1), List.of(2, 2));
  }

  private static String insert(int id) {
    return "INSERT INTO t VALUES (" + id + ", 0, 0)";
  }

  private TableWriter writer() {
    return warehouse.engine().store().table(TableName.of("t")).orElseThrow().writer();
  }

  /** Starts each statement in a session of its own, once the one before it is waiting. */
  private List<Future<?>> queue(String... statements) {
    for (String unused : statements) {
      Session session = warehouse.engine().session(notice -> {});
      session.execute("SHOW SCHEMAS").close();
      sessions.add(session);
    }
    List<Future<?>> results = new ArrayList<>();
    for (String sql : statements) {
      Session session = sessions.get(results.size());
      FutureTask<?> result = new FutureTask<>(() -> session.execute(sql));
      Thread thread = new Thread(result);
      thread.start();
      while (thread.isAlive() && thread.getState() != Thread.State.TIMED_WAITING) {
        Thread.onSpinWait();
      }
      results.add(result);
    }
    return results;
  }

  private static void assertFails(Future<?> statement, ErrorCode code) {
    assertThatThrownBy(statement::get)
        .cause()
        .isInstanceOfSatisfying(TarnException.class, e -> assertThat(e.code()).isEqualTo(code));
  }
}
