package dev.tarn.ingest;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.TableWriter;
import dev.tarn.ingest.destination.Destination;
import dev.tarn.ingest.destination.Meter;
import dev.tarn.ingest.destination.Targets;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.record.Notices;
import dev.tarn.ingest.source.FileSource;
import dev.tarn.ingest.source.Segment;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A log table shows every record that is applied twice or not at all. */
class PositionsTest extends WarehouseTest {
  @BeforeEach
  void createEvents() {
    warehouse.create("events", "id INT");
  }

  static byte[] gzip(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream stream = new GZIPOutputStream(bytes)) {
      stream.write(text.getBytes(StandardCharsets.UTF_8));
    }
    return bytes.toByteArray();
  }

  private static void append(Path file, String text) throws IOException {
    Files.writeString(file, text, StandardOpenOption.APPEND);
  }

  private static String lines(int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(id -> "{\"id\": " + id + "}" + " ".repeat(100) + "\n")
        .collect(joining());
  }

  @Test
  void aRerunTakesOnlyWhatWasAppendedAndKeepsCountingLines() throws IOException {
    Path file = warehouse.write("a.csv", "id\r\n1\r\nx\r\n");
    warehouse.ingest("--table events", file);
    long version = warehouse.table("events").history().size();

    assertThat(warehouse.ingest("--table events", file).errors()).isZero();
    assertThat(warehouse.table("events").history()).hasSize((int) version);

    append(file, "2\r\ny\r\n");
    warehouse.ingest("--table events", folder.resolve("./a.csv"), file);
    assertThat(warehouse.rows("events")).containsExactly("1", "2");
    assertThat(warehouse.errorCodes()).containsExactly("3 INVALID_VALUE", "5 INVALID_VALUE");

    warehouse.ingest("--table events --from-start", file);
    assertThat(warehouse.rows("events")).hasSize(4);
    assertThat(warehouse.errors()).hasSize(2);
  }

  @Test
  void aLargeFileThatChangedEarlyOnIsNewAndOneThatGrewIsNot() throws IOException {
    Path file = warehouse.write("a.jsonl.gz", gzip(lines(0, 25_000)));
    warehouse.ingest("--table events", file);

    Files.write(file, gzip(lines(25_000, 25_010)), StandardOpenOption.APPEND);
    assertThat(warehouse.ingest("--table events", file).changes()).isEqualTo(10);

    warehouse.write("a.jsonl.gz", gzip(lines(1, 2) + lines(1, 25_010)));
    assertThat(warehouse.ingest("--table events", file).changes()).isEqualTo(25_010);
  }

  @Test
  void eachTableSkipsWhatItHas() {
    String options = "--table ${record:value('/to')}";
    Path file =
        warehouse.write("a.jsonl", "{\"to\":\"events\",\"id\":1}\n{\"to\":\"later\",\"id\":2}\n");
    warehouse.ingest(options, file);
    warehouse.create("later", "id INT");

    warehouse.ingest(options, file);

    assertThat(warehouse.rows("events")).containsExactly("1");
    assertThat(warehouse.rows("later")).containsExactly("2");
  }

  @Test
  void aLastRecordThatWasCutShortIsReadOnceItIsWhole() throws IOException {
    Path file = warehouse.write("a.jsonl", "{\"id\": 1}\n{\"id\": 2");
    assertThat(warehouse.ingest("--table events", file).errors()).isOne();

    append(file, "3}\n");
    warehouse.ingest("--table events", file);

    assertThat(warehouse.rows("events")).containsExactly("1", "23");
  }

  @Test
  void aDamagedArchiveStopsTheRunAndAWholeCopyLosesNothing() throws IOException {
    byte[] text = lines(0, 5000).getBytes(StandardCharsets.UTF_8);
    for (byte[] whole : List.of(gzip(lines(0, 5000)), Zstd.compress(text))) {
      String name = "a" + whole.length;
      Path file = warehouse.write(name, Arrays.copyOf(whole, whole.length - 40));
      assertThatThrownBy(() -> warehouse.ingest("--table events", file))
          .hasMessageContaining("cut short");
      warehouse.ingest("--table events", warehouse.write(name, whole));
    }

    assertThat(warehouse.query("events", "SELECT count(*), count(DISTINCT id) FROM t"))
        .containsExactly("10000|5000");
  }

  @Test
  void aFolderIsReadInTheOrderOfItsNumbers() {
    warehouse.create("last", "id INT KEY; part INT");
    for (int part : new int[] {10, 9, 2}) {
      warehouse.write("log/part-" + part + ".jsonl", "{\"id\": 1, \"part\": " + part + "}");
    }
    warehouse.write("log/part-11.jsonl.tmp", "{");
    warehouse.write("log/_SUCCESS", "done");
    warehouse.write("log/notes.md", "# Notes");

    assertThat(warehouse.ingest("--table last", folder.resolve("log")).changes()).isEqualTo(3);
    assertThat(warehouse.rows("last")).containsExactly("1|10");
  }

  @Test
  void followingWaitsForTheEndOfALineAndTakesNewAndReplacedFiles() throws IOException {
    Path file = warehouse.write("in/a.csv", "id\n1\n2");
    IngestOptions options = IngestOptions.from(Warehouse.options("--table events --follow"));
    FileSource source =
        new FileSource(
            List.of(file.getParent().toString()),
            InputStream.nullInputStream(),
            options,
            Notices.silent());
    Meter meter = new Meter();
    try (Destination destination =
        new Destination(new Targets(warehouse.store(), null), options, Notices.silent(), meter)) {
      destination.apply(source.poll());
      assertThat(warehouse.rows("events")).containsExactly("1");

      append(file, "3\n");
      warehouse.write("in/b.jsonl", "{\"id\": 4}\n{\"id\":");
      destination.apply(source.poll());
      assertThat(warehouse.rows("events")).containsExactly("1", "23", "4");

      warehouse.write("in/a.csv", "id\n5\n6\n7\n8\n");
      append(folder.resolve("in/b.jsonl"), "9}\n");
      destination.apply(source.poll());
      assertThat(warehouse.rows("events")).containsExactly("1", "23", "4", "5", "6", "7", "8", "9");
      assertThat(meter.tally().errors()).isZero();
    }
  }

  @Test
  void followingForgetsAFileThatIsGoneAndRepeatsNothingIfItReturns() throws IOException {
    Path file = warehouse.write("in/a.csv", "id\n1\n");
    IngestOptions options = IngestOptions.from(Warehouse.options("--table events --follow"));
    FileSource source =
        new FileSource(
            List.of(file.getParent().toString()),
            InputStream.nullInputStream(),
            options,
            Notices.silent());
    try (Destination destination =
        new Destination(
            new Targets(warehouse.store(), null), options, Notices.silent(), new Meter())) {
      destination.apply(source.poll());
      Path away = Files.move(file, folder.resolve("away.csv"));
      assertThat(source.poll()).isEmpty();
      Files.move(away, file);
      List<Segment> again = source.poll();
      assertThat(again).hasSize(1);
      destination.apply(again);
      assertThat(warehouse.rows("events")).containsExactly("1");
    }
  }

  @Test
  void aQuietPipeHasItsRowsCommittedAndCanBeStopped() throws Exception {
    Ingestion ingestion = warehouse.ingestion("--table events");
    try (PipedOutputStream writer = new PipedOutputStream()) {
      InputStream pipe = new PipedInputStream(writer);
      writer.write("id\n1\n2".getBytes(StandardCharsets.UTF_8));
      writer.flush();
      CompletableFuture<Summary> run =
          CompletableFuture.supplyAsync(() -> ingestion.applyFiles(List.of("-"), pipe));
      while (!run.isDone() && warehouse.rows("events").isEmpty()) {
        Thread.onSpinWait();
      }
      ingestion.stop();

      assertThat(run.get(1, TimeUnit.MINUTES).changes()).isOne();
      assertThat(warehouse.rows("events")).containsExactly("1");
    }
  }

  @Test
  void standardInputCanBeCompressedAndCanCreateATable() throws IOException {
    warehouse
        .ingestion("--table made --create")
        .applyFiles(List.of("-"), new ByteArrayInputStream(gzip("a,b\n1,x\n")));
    warehouse
        .ingestion("--table made")
        .applyFiles(List.of("-"), new ByteArrayInputStream(gzip("a,b\n1,x\n")));

    assertThat(warehouse.rows("made")).containsExactly("1|x", "1|x");
  }

  @Test
  void aFollowedPipeCreatesItsTableAndAddsColumnsAsRecordsCome() throws Exception {
    Ingestion ingestion = warehouse.ingestion("--table made --create --follow");
    PipedOutputStream writer = new PipedOutputStream();
    InputStream pipe = new PipedInputStream(writer);
    CompletableFuture<Summary> run =
        CompletableFuture.supplyAsync(
            () -> ingestion.applyFiles(List.of("-"), pipe), task -> new Thread(task).start());
    writer.write("{\"a\": 1}\n".getBytes(StandardCharsets.UTF_8));
    writer.flush();
    while (!run.isDone() && ingestion.status().changes() == 0) {
      LockSupport.parkNanos(1_000_000);
    }
    assertThat(warehouse.rows("made")).containsExactly("1");

    writer.write("{oops}\n{\"a\": 2, \"b\": \"x\"}\n".getBytes(StandardCharsets.UTF_8));
    writer.close();

    assertThat(run.get(1, TimeUnit.MINUTES).changes()).isEqualTo(2);
    assertThat(warehouse.rows("made")).containsExactly("1|NULL", "2|x");
    assertThat(warehouse.errorCodes()).containsExactly("2 MALFORMED_RECORD");
  }

  @Test
  void aPositionFromANewerReleaseIsRefused() throws IOException {
    Path file = warehouse.write("a.jsonl", "{\"id\": 1}");
    try (TableWriter writer = warehouse.table("events").writer()) {
      writer.commit(new Commit("ingest", Map.of("ingest.file:" + file.toRealPath(), "2 anything")));
    }

    assertThatThrownBy(() -> warehouse.ingest("--table events", file))
        .hasMessageContaining("format 2");
  }
}
