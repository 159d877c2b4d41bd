package dev.tarn.engine.fault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.store.Store;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.engine.Engine;
import dev.tarn.engine.Session;
import dev.tarn.engine.TestWarehouse;
import dev.tarn.lake.LakeStore;
import dev.tarn.lake.io.Disk;
import dev.tarn.lake.state.Tuning;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A warehouse with a keyed table, a log table and a view, and the statements that faults strike.
 */
public final class Ledger implements AutoCloseable {
  private static final int ROWS = 60;
  private static final String TOTALS =
      "SELECT id % 3, count(*), sum(v) FROM t GROUP BY 1 ORDER BY 1";

  private final Engine engine;
  private final Session session;

  /** Commits of up to 20 rows go to the log, and nothing runs in the background. */
  public Ledger(Path folder) {
    Tuning tuning =
        new Tuning(
            Clock.systemUTC(), Duration.ZERO, 20, 1000, 1 << 20, 1 << 24, 1 << 20, task -> {});
    DuckDb duck = DuckDb.open(folder.resolve("tmp"));
    try {
      this.engine = new Engine(LakeStore.open(folder, duck, tuning), duck);
    } catch (RuntimeException e) {
      duck.close();
      throw e;
    }
    this.session = engine.session(notice -> {});
  }

  /** What a warehouse holds: the sum of t's values, the events, and whether the copy exists. */
  public record Content(long sum, long events, boolean copy) {
    static final Content START = new Content(0, 0, false);

    Content plus(long values, long moreEvents) {
      return new Content(sum + values, events + moreEvents, copy);
    }

    Content withCopy(boolean exists) {
      return new Content(sum, events, exists);
    }
  }

  /** A statement and its effect. */
  enum Work {
    LOGGED_UPDATE("UPDATE t SET v = v + 1 WHERE id < 5", content -> content.plus(5, 0)),
    LARGE_UPDATE("UPDATE t SET v = v + 1", content -> content.plus(ROWS, 0)),
    LOGGED_APPEND("INSERT INTO events VALUES (1)", content -> content.plus(0, 1)),
    LARGE_APPEND("INSERT INTO events FROM range(30)", content -> content.plus(0, 30)),
    CHECKPOINT("CHECKPOINT t"),
    REFRESH("REFRESH ANALYTICAL VIEW totals"),
    FULL_REFRESH("REFRESH FULL ANALYTICAL VIEW totals"),
    COMPACTION("OPTIMIZE t"),
    TWO_BUCKETS("ALTER TABLE t SET TBLPROPERTIES ('bucket.num' = '2')"),
    THREE_BUCKETS("ALTER TABLE t SET TBLPROPERTIES ('bucket.num' = '3')"),
    VACUUM("VACUUM t"),
    COPY("CREATE TABLE IF NOT EXISTS copy AS FROM range(7)", content -> content.withCopy(true)),
    DROP("DROP TABLE IF EXISTS copy", content -> content.withCopy(false));

    final String sql;

    @SuppressWarnings("ImmutableEnumChecker") // These functions hold no state.
    final UnaryOperator<Content> effect;

    Work(String sql) {
      this(sql, UnaryOperator.identity());
    }

    Work(String sql, UnaryOperator<Content> effect) {
      this.sql = sql;
      this.effect = effect;
    }
  }

  public void create(int formatVersion) {
    run(
        """
        CREATE TABLE t (id INT PRIMARY KEY, v BIGINT) WITH ('bucket.num' = '2', 'format-version' = '%s');
        CREATE TABLE events (n BIGINT) WITH ('bucket.num' = '1');
        INSERT INTO t SELECT i, 0 FROM range(%s) AS r(i);
        CREATE ANALYTICAL VIEW totals TBLPROPERTIES ('bucket.num' = '1') AS
          SELECT id %% 3 AS g, count(*) AS n, sum(v) AS total FROM t GROUP BY 1;
        REFRESH ANALYTICAL VIEW totals
        """
            .formatted(formatVersion, ROWS));
  }

  static Path folderOf(Path warehouse, String table) {
    return Disk.list(warehouse.resolve("tables")).stream()
        .filter(folder -> folder.getFileName().toString().startsWith("public." + table + "-"))
        .findAny()
        .orElseThrow();
  }

  public Store store() {
    return engine.store();
  }

  public List<List<Object>> run(String script) {
    return TestWarehouse.run(session, script);
  }

  /**
   * Reads everything, and checks that no key is there twice and that the view changes no answer.
   */
  public Content content() {
    List<List<Object>> routed = run(TOTALS);
    assertThat(run("SET view_routing = off; " + TOTALS)).isEqualTo(routed);
    List<Object> counts =
        run("SELECT count(*), count(DISTINCT id), sum(v)::BIGINT, (SELECT count(*) FROM events) FROM t")
            .get(0);
    run("SET view_routing = on");
    assertThat(counts.subList(0, 2)).containsOnly((long) ROWS);
    boolean copy = engine.store().table(TableName.of("copy")).isPresent();
    if (copy) {
      assertThat(run("FROM copy")).hasSize(7);
    }
    return new Content((long) counts.get(2), (long) counts.get(3), copy);
  }

  /** Checks that the warehouse takes a write and a refresh, and returns what it then holds. */
  public Content goOn() {
    Content expected = Work.LOGGED_UPDATE.effect.apply(content());
    run(Work.LOGGED_UPDATE.sql + ";" + Work.REFRESH.sql);
    assertThat(content()).isEqualTo(expected);
    assertThat(run("FROM totals ORDER BY 1")).isEqualTo(run("SET view_routing = off; " + TOTALS));
    run("SET view_routing = on");
    return expected;
  }

  @Override
  public void close() {
    try (engine) {
      session.close();
    }
  }
}
