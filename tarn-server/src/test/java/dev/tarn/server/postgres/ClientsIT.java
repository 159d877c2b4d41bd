package dev.tarn.server.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** psql, pgbench and node-postgres, which must be installed, as must npm. */
class ClientsIT {
  private static final String NODE_POSTGRES = "pg@8.23.1";

  @TempDir static Path folder;
  private static WireServer server;

  @BeforeAll
  static void start() throws Exception {
    Certificates.write(folder);
    Map<String, String> settings = new HashMap<>(Certificates.SETTINGS);
    settings.put("server.tls.required", "false");
    server = new WireServer(folder, settings);
    psql(
        """
        CREATE TABLE orders (id BIGINT PRIMARY KEY, region STRING NOT NULL DEFAULT 'north', amount DECIMAL(12,2));
        CREATE SCHEMA shop;
        CREATE TABLE shop.visits (page STRING);
        CREATE ANALYTICAL VIEW totals AS SELECT region, sum(amount) AS total FROM orders GROUP BY region;
        """);
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          \\dt             ; public|orders|table|tarn
          \\dt+ shop.*     ; shop|visits|table|tarn|permanent|tarn|0 bytes
          \\d              ; public|totals|view|tarn
          \\d orders       ; region|text||not null|'north'
          \\d+ orders      ; amount|numeric(12,2)
          \\d+ totals      ; total|numeric(38,2)
          \\d orders_pkey  ; id|bigint|yes|id
          \\dv             ; public|totals|view|tarn
          \\di             ; public|orders_pkey|index|tarn|orders
          \\dn+            ; shop|tarn
          \\l+             ; tarn|tarn|UTF8
          \\du             ; tarn|Superuser
          \\dp orders      ; public|orders|table
          \\df \\dx \\echo none; none
          SELECT version() ; PostgreSQL 15
          """)
  void psqlDescribes(String command, String line) throws Exception {
    assertThat(psql(command)).contains(line);
  }

  @Test
  void psqlShowsAKeyAndCopiesFiles() throws Exception {
    Files.writeString(folder.resolve("visits.csv"), "page\n\"a,b\"\n");
    assertThat(psql("\\pset tuples_only off\n\\pset format aligned\n\\d orders"))
        .contains("\"orders_pkey\" PRIMARY KEY, btree (id)");
    assertThat(
            psql(
                "\\copy shop.visits FROM visits.csv CSV HEADER\n\\set FETCH_COUNT 1\nSELECT * FROM shop.visits;"))
        .contains("COPY 1", "a,b");
  }

  @Test
  void pgbenchRunsPreparedStatements() throws Exception {
    Files.writeString(
        folder.resolve("bench.sql"),
        """
        \\set amount random(1, 9)
        BEGIN;
        INSERT INTO counted VALUES (:client_id, :amount);
        SELECT count(*) > 0 AS seen FROM counted WHERE client = :client_id AND amount + 0 = :amount \\gset
        \\set check 1 / CASE WHEN :seen THEN 1 ELSE 0 END
        END;
        """);
    psql("CREATE TABLE counted (client INT, amount INT)");
    assertThat(run("", "pgbench", "-n", "-M", "prepared", "-c", "4", "-t", "10", "-f", "bench.sql"))
        .contains("actually processed: 40/40");
    assertThat(psql("SELECT count(*) FROM counted")).isEqualTo("40\n");
  }

  @Test
  void nodePostgresSendsItsValues() throws Exception {
    run(
        "",
        "npm",
        "install",
        "--prefix",
        ".",
        "--no-audit",
        "--no-fund",
        "--ignore-scripts",
        "--no-update-notifier",
        NODE_POSTGRES);
    String script =
        """
        const client = new (require('pg').Client)({ssl: false});
        (async () => {
          await client.connect();
          await client.query('CREATE TABLE node (id INT PRIMARY KEY, seen TIMESTAMPTZ, data BINARY, tags STRING[], doc JSON, ok BOOL)');
          await client.query('INSERT INTO node VALUES ($1, $2, $3, $4, $5, $6)',
            [1, new Date(86400123), Buffer.from([0, 255]), ['a "b"', null], {n: 1}, true]);
          const found = await client.query({name: 'q', text: 'SELECT * FROM node WHERE id = ANY($1) LIMIT $2', values: [[1, 2], 5]});
          const failure = await client.query('INSERT INTO node (id) VALUES ($1)', [1]).catch(error => error.code);
          console.log(JSON.stringify([found.rows, failure]));
          await client.end();
        })();
        """;
    assertThat(run(script, "node", "-"))
        .contains(
            """
            [[{"id":1,"seen":"1970-01-02T00:00:00.123Z","data":{"type":"Buffer","data":[0,255]},\
            "tags":["a \\"b\\"",null],"doc":{"n":1},"ok":true}],"23505"]""");
  }

  private static String psql(String script) throws Exception {
    return run(
        script, "psql", "-XAt", "-v", "ON_ERROR_STOP=1", "sslmode=require channel_binding=require");
  }

  private static String run(String input, String... command) throws Exception {
    Path output = Files.createTempFile(folder, "output", ".txt");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
    builder
        .environment()
        .putAll(
            Map.of(
                "PGHOST",
                "127.0.0.1",
                "PGPORT",
                Integer.toString(server.port()),
                "PGUSER",
                "tarn",
                "PGPASSWORD",
                WireServer.PASSWORD,
                "PGGSSENCMODE",
                "disable"));
    Process process = builder.start();
    try {
      try (OutputStream in = process.getOutputStream()) {
        in.write(input.getBytes(UTF_8));
      }
      assertThat(process.waitFor(3, TimeUnit.MINUTES)).isTrue();
      assertThat(process.exitValue()).as(Files.readString(output)).isZero();
      return Files.readString(output);
    } finally {
      process.destroyForcibly();
    }
  }
}
