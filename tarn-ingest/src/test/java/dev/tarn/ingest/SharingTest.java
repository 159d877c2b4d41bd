package dev.tarn.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.Alteration;
import dev.tarn.core.table.TableName;
import dev.tarn.core.type.DataType;
import dev.tarn.ingest.destination.Destination;
import dev.tarn.ingest.destination.Meter;
import dev.tarn.ingest.destination.Targets;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.record.Notices;
import dev.tarn.ingest.source.FileSource;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** Runs beside other writers, as a server has them. A log table shows what is applied twice. */
class SharingTest extends WarehouseTest {
  private static final Receipt ONCE =
      state -> state.containsKey("post") ? Optional.empty() : Optional.of(Map.of("post", "1"));

  private Summary post(String options, String body, Receipt receipt) {
    InputStream stream = new ByteArrayInputStream(body.getBytes(StandardCharsets.UTF_8));
    return warehouse.ingestion(options).applyPosted("post.csv", stream, receipt);
  }

  private CompletableFuture<Summary> follow(Ingestion ingestion) {
    Surroundings surroundings =
        new Surroundings(
            folder.resolve("warehouse"), InputStream.nullInputStream(), name -> Optional.empty());
    return CompletableFuture.supplyAsync(
        () -> ingestion.apply(List.of(folder.resolve("in").toString()), surroundings),
        task -> new Thread(task).start());
  }

  private static void await(CompletableFuture<Summary> run, Ingestion ingestion, long changes) {
    while (ingestion.status().changes() < changes) {
      assertThat(run).isNotDone();
      LockSupport.parkNanos(1_000_000);
    }
  }

  @Test
  void aPostIsOneCommitAndItsReceiptKeepsItFromBeingAppliedTwice() {
    warehouse.create("events", "id INT");
    int before = warehouse.table("events").history().size();

    Summary first = post("--table events --mutation-buffer-space 1", "id\n1\nx\n2\n", ONCE);
    Summary again = post("--table events", "id\n1\nx\n2\n", ONCE);

    assertThat(warehouse.rows("events")).containsExactly("1", "2");
    assertThat(warehouse.table("events").history()).hasSize(before + 1);
    assertThat(List.of(first.changes(), first.errors(), first.resumed()))
        .containsExactly(2L, 1L, 0L);
    assertThat(List.of(again.changes(), again.errors(), again.resumed()))
        .containsExactly(0L, 0L, 1L);
  }

  @Test
  void aPostThatStopsAtAnErrorStoresNothingAndCanBeSentAgain() {
    warehouse.create("events", "id INT");

    assertThatThrownBy(() -> post("--table events --on-record-error stop", "id\n1\nx\n", ONCE))
        .hasMessageContaining("None of these records is stored");
    assertThat(warehouse.rows("events")).isEmpty();

    post("--table events", "id\n1\n2\n", ONCE);
    assertThat(warehouse.rows("events")).containsExactly("1", "2");
    assertThatThrownBy(() -> post("--table events --follow", "", Receipt.NONE))
        .hasMessageContaining("--follow");
  }

  @Test
  void aFollowerLetsOthersWriteAndAlterBetweenItsCommits() {
    warehouse.create("events", "id INT");
    warehouse.write("in/a.csv", "id\n1\n");
    Ingestion ingestion = warehouse.ingestion("--table events --follow");
    CompletableFuture<Summary> run = follow(ingestion);
    await(run, ingestion, 1);

    try (TableWriter writer = warehouse.table("events").writer()) {
      writer.alter(new Alteration.AddColumn("name", DataType.STRING, true, null));
    }
    post("--table events", "id,name\n2,posted\n", Receipt.NONE);
    warehouse.write("in/b.csv", "id,name\n3,later\n");
    await(run, ingestion, 2);
    ingestion.stop();

    assertThat(run.join().changes()).isEqualTo(2);
    assertThat(warehouse.rows("events")).containsExactly("1|NULL", "2|posted", "3|later");
    assertThat(ingestion.status().changesPerSecond()).isPositive();
    assertThat(ingestion.status().lag()).isPresent();
  }

  @Test
  void aFollowerStopsRatherThanRepeatWhatAnotherRunHasApplied() throws IOException {
    warehouse.create("events", "id INT");
    Path file = warehouse.write("in/a.csv", "id\n1\n");
    // The follower then has a position that it has only read.
    warehouse.ingest("--table events", file);
    IngestOptions options = IngestOptions.from(Warehouse.options("--table events --follow"));
    FileSource source =
        new FileSource(
            List.of(file.toString()), InputStream.nullInputStream(), options, Notices.silent());
    try (Destination follower =
        new Destination(
            new Targets(warehouse.store(), null), options, Notices.silent(), new Meter())) {
      follower.apply(source.poll());
      Files.writeString(file, "2\n", StandardOpenOption.APPEND);
      warehouse.ingest("--table events", file);

      assertThatThrownBy(() -> follower.apply(source.poll())).hasMessageContaining("Another run");
    }
    assertThat(warehouse.rows("events")).containsExactly("1", "2");
  }

  @Test
  void aFollowerDoesNotFillADroppedTableWithOnlyTheLaterRecords() {
    warehouse.write("in/a.csv", "id\n1\n");
    Ingestion ingestion = warehouse.ingestion("--table events --create --follow");
    CompletableFuture<Summary> run = follow(ingestion);
    await(run, ingestion, 1);

    warehouse.store().drop(TableName.of("events"));
    warehouse.write("in/b.csv", "id\n2\n");

    assertThatThrownBy(run::join).hasMessageContaining("was dropped");
    assertThat(warehouse.store().tables()).isEmpty();
  }

  @Test
  void aRunThatIsStoppedBeforeItStartsReadsNothing() {
    warehouse.create("events", "id INT");
    warehouse.write("in/a.csv", "id\n1\n");
    Ingestion ingestion = warehouse.ingestion("--table events --follow");
    ingestion.stop();

    assertThat(follow(ingestion).join().changes()).isZero();
  }
}
