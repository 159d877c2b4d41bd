package dev.tarn.engine.access;

import static dev.tarn.engine.TestWarehouse.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.engine.QueryLimits;
import dev.tarn.engine.Result;
import dev.tarn.engine.Session;
import dev.tarn.engine.TestWarehouse;
import dev.tarn.engine.account.Account;
import dev.tarn.engine.account.Accounts;
import dev.tarn.engine.account.Role;
import dev.tarn.engine.parse.Template;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a client of the server may and may not do. */
class ClientSessionTest {
  @TempDir static Path folder;
  private static TestWarehouse warehouse;
  private static Path file;

  @BeforeAll
  static void fill() throws IOException {
    warehouse = new TestWarehouse(folder.resolve("warehouse"));
    file = Files.writeString(folder.resolve("private.csv"), "n\n424242\n");
    warehouse.run(
        """
        CREATE TABLE t (id INT PRIMARY KEY, n BIGINT);
        INSERT INTO t VALUES (1, 10), (2, 20);
        CREATE ANALYTICAL VIEW av PRIMARY KEY (id) SEQUENCE COLUMN id STEP SIZE 10 AS SELECT id, n FROM t;
        REFRESH ANALYTICAL VIEW av;
        CREATE VIEW over_file AS SELECT n FROM 'FILE';
        CREATE VIEW over_function AS SELECT n FROM read_csv('FILE');
        CREATE USER boss PASSWORD 'b' ROLE admin;
        CREATE USER wendy WITH PASSWORD 'w' writer;
        CREATE USER rita PASSWORD 'r'
        """
            .replace("FILE", file.toString()));
  }

  @AfterAll
  static void close() {
    warehouse.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM 'FILE'",
        "SELECT * FROM \"FILE\"",
        "FROM read_csv('FILE')",
        "FROM system.main.READ_TEXT('FILE')",
        "FROM glob('FILE')",
        "FROM query('FROM ''FILE''')",
        "FROM query_table('FILE')",
        "FROM histogram('FILE', n)",
        "FROM json_execute_serialized_sql('{}')",
        "SELECT json_serialize_plan('FROM ''FILE''')",
        "SELECT 'FROM t'.json_serialize_plan()",
        "SELECT [current_setting(x) FOR x IN ['temp_directory']]",
        "SELECT getvariable('m')",
        "SELECT sum(n) EXPORT_STATE FROM t",
        "FROM duckdb_settings()",
        "FROM (SHOW TABLES)",
        "SUMMARIZE 'FILE'",
        "FROM (DESCRIBE 'FILE')",
        "DESCRIBE FROM 'FILE'",
        "EXPLAIN FROM 'FILE'",
        "FROM range((SELECT n FROM 'FILE'))",
        "SELECT 1 LIMIT (SELECT n FROM 'FILE')",
        "WITH unused AS (FROM 'FILE') SELECT 1",
        "WITH \"FILE\" AS (SELECT 1) FROM \"FILE\"",
        "FROM (PIVOT 'FILE' ON n IN (1) USING count(*))",
        "FROM t AT (VERSION => (SELECT n FROM 'FILE'))",
        "FROM changes('t', (SELECT n FROM 'FILE'))",
        "FROM over_file",
        "FROM over_function",
        "CREATE VIEW v AS FROM 'FILE'",
        "CREATE TABLE c AS FROM 'FILE'",
        "CREATE TABLE c (a INT PRIMARY KEY) PARTITION BY RANGE (a) (PARTITION VALUE = 0 + (SELECT n FROM 'FILE'))",
        "CREATE TABLE c (a INT) TBLPROPERTIES ('tarn.view.definition' = '{}')",
        "ALTER TABLE t SET TBLPROPERTIES ('tarn.view.query' = 'x')",
        "CREATE ANALYTICAL VIEW c AS SELECT count(*) FROM over_file",
        "REFRESH ANALYTICAL VIEW av FROM 0 + (SELECT n FROM 'FILE')",
        "REFRESH ANALYTICAL VIEWS TO 0 + (SELECT n FROM 'FILE')",
        "INSERT INTO t SELECT n, n FROM 'FILE'",
        "INSERT INTO t VALUES (3, (SELECT n FROM 'FILE'))",
        "WITH f AS (FROM 'FILE') UPSERT INTO t VALUES (3, 3)",
        "UPDATE t SET n = f.n FROM 'FILE' f",
        "DELETE FROM t WHERE n < (SELECT n FROM 'FILE')",
        "PREPARE p AS FROM read_csv($1); EXECUTE p('FILE')",
        "PREPARE p AS SELECT $1; EXECUTE p((SELECT n FROM 'FILE'))"
      })
  void evenAnAdminReachesNoFileAndNoInternals(String sql) {
    assertRefused("boss", sql.replace("FILE", file.toString()), ErrorCode.PERMISSION_DENIED);
  }

  @Test
  void whatHasNoCheckedTreeDoesNotRun() {
    Path target = folder.resolve("written");
    for (String sql :
        List.of(
            "PIVOT '" + file + "' ON n",
            "COPY t TO '" + target + "'",
            "WITH c AS (COPY t TO '" + target + "') SELECT 1",
            "ATTACH '" + target + "'",
            "LOAD json",
            "WITH d AS (DELETE FROM t RETURNING id) FROM d")) {
      try (Session session = session("boss")) {
        assertThatThrownBy(() -> run(session, sql))
            .as(sql)
            .isInstanceOfSatisfying(
                TarnException.class,
                e -> assertThat(e.code()).isIn(ErrorCode.NOT_SUPPORTED, ErrorCode.SYNTAX_ERROR));
      }
    }
    assertThat(target).doesNotExist();
    for (String table : List.of("duckdb_tables", "sqlite_master", "_tarn.rows_0", "pg_settings")) {
      assertRefused("boss", "FROM " + table, ErrorCode.TABLE_NOT_FOUND);
    }
  }

  @Test
  void aDefaultCannotCallAnything() {
    for (String value : List.of("(SELECT n FROM '" + file + "')", "getvariable('m')")) {
      assertRefused(
          "boss", "CREATE TABLE c (a INT DEFAULT " + value + ")", ErrorCode.INVALID_DEFINITION);
      assertRefused(
          "boss", "ALTER TABLE t ADD a INT DEFAULT " + value, ErrorCode.INVALID_DEFINITION);
    }
  }

  @Test
  void aLocalSessionStillReadsFiles() {
    assertThat(warehouse.value("FROM over_file")).isEqualTo(424242L);
  }

  @Test
  void eachRoleHasItsRights() {
    for (String sql :
        List.of(
            "INSERT INTO t VALUES (9, 9)",
            "PREPARE p AS DELETE FROM t; EXECUTE p",
            "DROP TABLE t",
            "CHECKPOINT",
            "REFRESH ANALYTICAL VIEW av",
            "ALTER USER rita ROLE admin",
            "ALTER USER wendy PASSWORD 'x'")) {
      assertRefused("rita", sql, ErrorCode.PERMISSION_DENIED);
    }
    assertRefused("wendy", "CREATE USER x PASSWORD 'x'", ErrorCode.PERMISSION_DENIED);
    assertRefused(
        "wendy",
        "CREATE TABLE k (a INT) TBLPROPERTIES ('kudu.master_addresses' = '127.0.0.1:1')",
        ErrorCode.PERMISSION_DENIED);
    assertRefused("boss", "ALTER USER boss PASSWORD ''", ErrorCode.INVALID_VALUE);
    assertRefused("boss", "DROP USER boss", ErrorCode.OBJECT_IN_USE);
    try (Session reader = session("rita");
        Session writer = session("wendy")) {
      run(writer, "CREATE TABLE w (a INT); INSERT INTO w VALUES (1)");
      assertThat(run(reader, "FROM tarn.public.w")).containsExactly(List.of(1));
      run(reader, "ALTER USER rita PASSWORD 'new'");
    }
    assertThat(warehouse.engine().accounts().authenticate("Rita", "new")).isPresent();
    assertThat(warehouse.engine().accounts().authenticate("rita", "r")).isEmpty();
  }

  @Test
  void changesToAnAccountReachItsOpenSessions() {
    warehouse.run("CREATE USER temp PASSWORD 't' writer");
    try (Session session = session("temp")) {
      run(session, "CREATE SCHEMA by_temp");
      warehouse.run("ALTER USER temp ROLE reader");
      assertThatThrownBy(() -> run(session, "DROP SCHEMA by_temp")).hasMessageContaining("reader");
      warehouse.run("DROP USER temp; CREATE USER temp PASSWORD 'u' writer");
      assertThatThrownBy(() -> run(session, "SELECT 1")).hasMessageContaining("no longer exists");
    }
  }

  @Test
  void noPasswordIsKeptOrRepeated() {
    warehouse.run("CREATE USER keen IDENTIFIED BY 'hunter2'");
    for (String mistake :
        List.of(
            "CREATE USER x PASSWORD hunter2",
            "CREATE USER x 'hunter2'",
            "/* x */ ALTER USER x PASWORD \"hunter2\"",
            "CREATE USER x PASSWORD 'hunter2",
            "PREPARE p AS CREATE USER x PASSWORD 'hunter2'")) {
      assertThatThrownBy(() -> warehouse.run(mistake)).hasMessageNotContaining("hunter2");
    }
    assertThat(warehouse.run("SELECT sql FROM sys.queries").toString())
        .contains("CREATE USER keen IDENTIFIED BY '***'")
        .doesNotContain("hunter2");
    assertThat(warehouse.run("SHOW USERS").toString())
        .contains("keen, reader")
        .doesNotContain("SCRAM");
  }

  @Test
  void onlyAnAdminSeesTheStatementsOfOthers() {
    String seen = "SELECT user_name FROM sys.queries WHERE sql LIKE 'SELECT ''private''%'";
    warehouse.run(
        "CREATE USER once PASSWORD 'o'; CREATE VIEW history AS FROM sys.queries; SELECT 'private'");
    for (String user : List.of("rita", "wendy", "once")) {
      try (Session session = session(user)) {
        session.execute("SELECT 'private', $1", List.of("'" + user + "'")).close();
        assertThat(run(session, seen)).containsExactly(List.of(user));
        assertThat(run(session, seen.replace("sys.queries", "history")))
            .containsExactly(List.of(user));
      }
    }
    warehouse.run("DROP USER once; CREATE USER once PASSWORD 'o'");
    try (Session namesake = session("once");
        Session admin = session("boss")) {
      assertThat(run(namesake, seen)).isEmpty();
      assertThat(run(admin, seen)).hasToString("[[null], [rita], [wendy], [once]]");
    }
  }

  @Test
  void adviceQuotesNoStatementsOfOthers() {
    warehouse.run("CREATE TABLE visits AS SELECT range % 3 AS page FROM range(1000)");
    String query = "SELECT page, count(*) AS wendys FROM visits GROUP BY page";
    try (Session wendy = session("wendy");
        Session rita = session("rita");
        Session admin = session("boss")) {
      run(wendy, query);
      assertThat(run(wendy, "RECOMMEND ANALYTICAL VIEWS").toString()).contains(query);
      assertThat(run(admin, "RECOMMEND ANALYTICAL VIEWS").toString()).contains(query);
      assertThat(run(rita, "RECOMMEND ANALYTICAL VIEWS").toString()).doesNotContain("visits");
    }
  }

  @Test
  void theFirstStartCreatesOneAdmin(@TempDir Path other) {
    try (TestWarehouse fresh = new TestWarehouse(other)) {
      fresh.run("CREATE USER early PASSWORD 'e' admin");
      String password = fresh.engine().accounts().bootstrap(null).orElseThrow();
      fresh.reopen();
      Accounts accounts = fresh.engine().accounts();
      assertThat(accounts.bootstrap("another")).isEmpty();
      assertThat(accounts.authenticate("tarn", password)).map(Account::role).contains(Role.ADMIN);
      assertThat(accounts.authenticate("tarn", "another")).isEmpty();
      assertThat(accounts.decoy("nobody").salt()).isEqualTo(accounts.decoy("nobody").salt());
      accounts.drop("tarn");
      assertThat(accounts.bootstrap(null)).isEmpty();
      assertThat(accounts.find("tarn")).isEmpty();
    }
  }

  @Test
  void aSessionCannotLiftTheTimeLimit() {
    QueryLimits limits = new QueryLimits(Duration.ofMillis(200), 0, 0);
    try (Session session = warehouse.engine().session("rita", limits, notice -> {})) {
      session.set("statement_timeout", "1h");
      assertThatThrownBy(() -> run(session, "SELECT sum(range) FROM range(1000000000000)"))
          .isInstanceOfSatisfying(
              TarnException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.QUERY_TIMEOUT));
    }
  }

  @Test
  void aQueryBeyondTheMemoryLimitIsRefused(@TempDir Path other) {
    try (TestWarehouse small = new TestWarehouse(other)) {
      small.engine().limit(new QueryLimits(Duration.ZERO, 32 << 20, 1 << 20));
      assertThatThrownBy(() -> small.run("SELECT len(list(range)) FROM range(50000000)"))
          .hasMessageContaining("server.query-memory");
      assertThat(small.value("SELECT 1")).isEqualTo(1);
    }
    assertRefused("rita", "SELECT len(range(4000000000))", ErrorCode.LIMIT_EXCEEDED);
  }

  @Test
  void aPausedResultOutlivesOtherStatements() {
    try (Session session = session("wendy")) {
      run(session, "CREATE TABLE paused AS FROM range(5000)");
      Result result = session.execute("FROM paused");
      result.pause();
      run(session, "TRUNCATE paused");
      session.cancel();
      int count = 0;
      while (result.next()) {
        count++;
      }
      assertThat(count).isEqualTo(5000);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "SELECT $1, n FROM t WHERE id = $2 LIMIT $3 | [null, INTEGER, BIGINT]",
        "FROM t WHERE id = ANY($1) AND n > $2 | [INTEGER[], BIGINT]",
        "INSERT INTO t (n, id) VALUES (?, ?) | [BIGINT, INTEGER]",
        "UPDATE t SET n = n + $1 WHERE id = $2 | [DECIMAL(18,3), INTEGER]",
        "DELETE FROM t x WHERE x.n = $2 | [null, BIGINT]",
        "SELECT $1::DATE | [DATE]"
      })
  void parametersTakeTheirTypesFromTheirPlaces(String sql, String types) {
    Template template = Template.of(sql);
    try (Session session = session("wendy")) {
      assertThat(
              session.parameterTypes(
                  template, Collections.nCopies(template.parameterCount(), null)))
          .hasToString(types);
    }
  }

  private static Session session(String user) {
    return warehouse.engine().session(user, QueryLimits.DEFAULT, notice -> {});
  }

  private static void assertRefused(String user, String script, ErrorCode code) {
    try (Session session = session(user)) {
      assertThatThrownBy(() -> run(session, script))
          .as(script)
          .hasMessageNotContaining("424242")
          .isInstanceOfSatisfying(
              TarnException.class, e -> assertThat(e.code()).as(e.getMessage()).isEqualTo(code));
    }
  }
}
