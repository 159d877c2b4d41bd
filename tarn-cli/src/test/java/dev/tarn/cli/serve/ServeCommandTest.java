package dev.tarn.cli.serve;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.cli.Invocation;
import dev.tarn.core.type.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(180)
class ServeCommandTest {
  @TempDir Path folder;

  @Test
  void commandsWorkTheSameBesideAServerWhichThenStopsCleanly() throws Exception {
    Path served = folder.resolve("served");
    Path alone = folder.resolve("alone");
    Path log = Files.writeString(folder.resolve("log.json"), "{\"id\":1,\"n\":1}\n");
    Path pipeline = Files.writeString(folder.resolve("p.yaml"), "source: log.json\ntable: t");
    String rows = Files.writeString(folder.resolve("rows.csv"), "id,n\n2,20\n3,x\n").toString();
    for (Path warehouse : List.of(served, alone)) {
      Invocation.of(warehouse, "sql", "-e", "CREATE TABLE t (id INT PRIMARY KEY, n INT)");
    }
    Invocation.of(alone, "ingest", "--pipeline", pipeline.toString());

    try (TarnProcess server =
        TarnProcess.serving(
            folder, "serve", "-w", served.toString(), "--pipeline", pipeline.toString())) {
      server.awaitAnswer("SELECT count(*) AS n FROM t", "n\n1\n");
      List<Integer> statuses = new ArrayList<>();
      for (List<String> command :
          List.of(
              List.of("ingest", rows, "--table", "t"),
              List.of(
                  "sql",
                  "-e",
                  "INSERT INTO t SELECT id + 10, id FROM read_csv(" + Values.quote(rows) + ")"),
              List.of("sql", "-e", "INSERT INTO t VALUES (1, 0)"),
              List.of("sql", "-e", "UPDATE t SET n = n + 1; FROM t ORDER BY id"))) {
        Invocation beside = Invocation.of(served, command.toArray(String[]::new));
        assertThat(withoutTimes(beside))
            .isEqualTo(withoutTimes(Invocation.of(alone, command.toArray(String[]::new))));
        statuses.add(beside.status());
      }
      assertThat(statuses).containsExactly(3, 0, 1, 0);

      Files.writeString(log, "{\"id\":4,\"n\":400}\n", StandardOpenOption.APPEND);
      server.awaitAnswer("SELECT sum(n) AS n FROM t", "n\n430\n");
      assertThat(server.terminate()).isZero();
      assertThat(server.remainingOutput())
          .endsWith("Stopped.")
          .doesNotContain("Warning", "password");
    }
    String inFiles = "SELECT sum(if(content = 'data', 1, -1) * record_count) AS n FROM sys.files";
    assertThat(Invocation.of(served, "sql", "--format=csv", "-e", inFiles).out())
        .isEqualTo("n\n5\n");
    assertThat(served.resolve("server.sock")).doesNotExist();
  }

  @Test
  void postsThatAreRepeatedAfterACrashHappenOnce() throws Exception {
    Path warehouse = folder.resolve("w");
    Invocation.of(warehouse, "sql", "-e", "CREATE TABLE t (n INT)");
    AtomicInteger acknowledged = new AtomicInteger();
    CompletableFuture<Void> posting;
    try (TarnProcess server = TarnProcess.serving(folder, "serve", "-w", warehouse.toString())) {
      posting =
          CompletableFuture.runAsync(
              () -> {
                try {
                  while (true) {
                    post(server, acknowledged.get());
                    acknowledged.incrementAndGet();
                  }
                } catch (IOException | InterruptedException killed) {
                  // The last post may or may not have been stored.
                }
              });
      while (acknowledged.get() < 45 && !posting.isDone()) {
        Thread.sleep(1);
      }
    }
    posting.join();
    int posts = acknowledged.get() + 2;
    try (TarnProcess server = TarnProcess.serving(folder, "serve", "-w", warehouse.toString())) {
      for (int n = 0; n < posts; n++) {
        String answer = post(server, n);
        if (n != acknowledged.get()) {
          assertThat(answer).contains("\"duplicate\":" + (n < acknowledged.get()));
        }
      }
      assertThat(
              server.post(
                  "/api/sql?format=csv",
                  "SELECT count(*) AS a, count(DISTINCT n) AS b FROM t",
                  "-"))
          .isEqualTo("a,b\n" + posts + "," + posts + "\n");
    }
  }

  @Test
  void singleRowsThatShareCommitsSurviveACrash() throws Exception {
    Path warehouse = folder.resolve("w");
    Invocation.of(warehouse, "sql", "-e", "CREATE TABLE t (client INT, n INT)");
    AtomicIntegerArray acknowledged = new AtomicIntegerArray(8);
    List<CompletableFuture<Void>> clients = new ArrayList<>();
    try (TarnProcess server = TarnProcess.serving(folder, "serve", "-w", warehouse.toString())) {
      for (int i = 0; i < acknowledged.length(); i++) {
        int client = i;
        clients.add(
            CompletableFuture.runAsync(
                () -> insertUntilKilled(server, client, acknowledged),
                task -> new Thread(task).start()));
      }
      while (IntStream.range(0, clients.size()).anyMatch(client -> acknowledged.get(client) < 40)
          && clients.stream().noneMatch(CompletableFuture::isDone)) {
        Thread.sleep(1);
      }
    }
    clients.forEach(CompletableFuture::join);

    String stored = "SELECT string_agg(n, ' ' ORDER BY n) FROM t GROUP BY client ORDER BY client";
    List<String> lines =
        Invocation.of(warehouse, "sql", "--format=csv", "-e", stored).out().lines().toList();
    for (int client = 0; client < clients.size(); client++) {
      int count = acknowledged.get(client);
      String sure = IntStream.range(0, count).mapToObj(Integer::toString).collect(joining(" "));
      assertThat(count).isGreaterThanOrEqualTo(40);
      assertThat(lines.get(1 + client)).isIn(sure, sure + " " + count);
    }
  }

  private static void insertUntilKilled(
      TarnProcess server, int client, AtomicIntegerArray acknowledged) {
    try {
      while (true) {
        String row = "(" + client + ", " + acknowledged.get(client) + ")";
        server.post("/api/sql", "INSERT INTO t VALUES " + row, "unused");
        acknowledged.incrementAndGet(client);
      }
    } catch (IOException | InterruptedException killed) {
      // The last row may or may not have been stored.
    }
  }

  @Test
  void theLiveDemoStreamsAndCleansUp() throws Exception {
    try (TarnProcess demo = TarnProcess.serving(folder, "demo", "--serve", "--rows", "2000")) {
      assertThat(demo.awaitLine("  http://127.0.0.1:")).contains("/#token=");
      demo.awaitAnswer("SELECT count(*) AS n FROM sys.errors", "n\n3\n");
      demo.awaitAnswer("SELECT max(day) >= '2026-01-01' AS live FROM daily", "live\ntrue\n");
      assertThat(demo.terminate()).isZero();
    }
    assertThat(folder).isDirectoryNotContaining("glob:**/tarn-demo-*");
  }

  @Test
  void otherCommandsLoadNoneOfTheServer() throws Exception {
    String sql = "CREATE TABLE t (n INT); INSERT INTO t VALUES (1)";
    try (TarnProcess command =
        new TarnProcess(List.of("-verbose:class"), "sql", "-w", folder.toString(), "-e", sql)) {
      assertThat(
              command.remainingOutput().lines().map(line -> line.replaceFirst(" source: .*", "")))
          .anyMatch(line -> line.contains("dev.tarn.engine.Session"))
          .noneMatch(
              line -> line.matches(".* (dev.tarn.server|org.eclipse|io.netty|io.prometheus).*"));
      assertThat(command.process.waitFor()).isZero();
    }
  }

  @Test
  void mistakesAreReportedBeforeAnythingStarts() {
    assertThat(Invocation.of(folder, "serve", "--pg-port", "70000").status()).isEqualTo(2);
    Invocation missing = Invocation.of(folder, "serve", "--pipeline", "missing.yaml");
    assertThat(missing.status()).isEqualTo(1);
    assertThat(missing.err()).contains("missing.yaml: there is no such file");
    assertThat(folder).isEmptyDirectory();
  }

  @CanIgnoreReturnValue
  private static String post(TarnProcess server, int n) throws IOException, InterruptedException {
    return server.post("/api/records?table=t", "{\"n\":" + n + "}", "post " + n);
  }

  private static String withoutTimes(Invocation invocation) {
    return invocation.toString().replaceAll(" in [\\d.]+ m?s.*", "");
  }
}
