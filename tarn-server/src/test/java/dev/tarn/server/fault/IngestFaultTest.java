package dev.tarn.server.fault;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.table.TableName;
import dev.tarn.engine.fault.FullDisk;
import dev.tarn.engine.fault.Ledger;
import dev.tarn.engine.fault.PowerCuts;
import dev.tarn.engine.fault.VolatileDisk;
import dev.tarn.ingest.Ingestion;
import dev.tarn.ingest.option.Option;
import dev.tarn.ingest.option.OptionValues;
import dev.tarn.lake.io.Disk;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Cuts the power and fills the disk under ingest. Each table is then as it was before the run or as
 * after it, and the same run again leaves every record once: as a row, or as an error record.
 */
class IngestFaultTest {
  private static final String GROWN = "n\n1\nbad\n2\n";
  private static final String CHANGES =
      """
      {"op":"u","source":{"db":"d","table":"t"},"after":{"id":1,"v":40}}
      {"op":"c","source":{"db":"d","table":"events"},"after":{"n":1000}}
      {"op":"c","source":{"db":"d","table":"events"},"after":{"n":"bad"}}
      {"op":"d","source":{"db":"d","table":"t"},"before":{"id":2}}
      {"op":"c","source":{"db":"d","table":"fresh"},"after":{"n":5}}
      {"op":"c","source":{"db":"d","table":"t"},"after":{"id":2,"v":2}}
      """;
  private static final Totals START = new Totals(0, 0, 0, 0);
  private static final List<Job> JOBS =
      List.of(
          new Job("grown.csv", GROWN, intoEvents(), new Totals(3, 0, 0, 1)),
          new Job("grown.csv", GROWN + "worse\n4\n", intoEvents(), new Totals(7, 0, 0, 2)),
          // Too large for the log.
          new Job("large.csv", "n\nbad\n" + numbers(30), intoEvents(), new Totals(472, 0, 0, 3)),
          new Job(
              "log.jsonl",
              CHANGES,
              new OptionValues()
                  .set(Option.CHANGE_LOG_FORMAT, "debezium")
                  .set(Option.CREATE, "true"),
              new Totals(1472, 42, 5, 4)),
          new Job(
              "picked.csv",
              "n\n10000\n20001\n40001\n",
              intoEvents().set(Option.PRECONDITION, "${record:value('/n') % 2 == 0}"),
              new Totals(11_472, 42, 5, 6)),
          new Job("replay", null, new OptionValues(), new Totals(71_474, 42, 5, 4)));

  @TempDir Path temp;

  /** The sums of the three tables, and the number of error records. */
  private record Totals(long events, long t, long fresh, long errors) {}

  /** A run on a file with this content, or without any a replay of the error records. */
  private record Job(String file, String content, OptionValues options, Totals after) {}

  @Test
  void afterAPowerCut() throws IOException {
    try (PowerCuts cuts = new PowerCuts(temp)) {
      try (Ledger ledger = new Ledger(cuts.warehouse())) {
        ledger.create(2 + (int) (PowerCuts.SEED % 2));
        Totals totals = START;
        for (Job job : JOBS) {
          Totals before = totals;
          cuts.during(job.file(), folder -> reopenAndFinish(folder, job, before));
          run(ledger, job);
          cuts.after(job.file(), folder -> reopenAndFinish(folder, job, job.after()));
          totals = job.after();
        }
      }
      assertThat(cuts.checkAll()).isGreaterThan(JOBS.size());
    }
  }

  private void reopenAndFinish(Path folder, Job job, Totals acknowledged) {
    try (Ledger ledger = new Ledger(folder)) {
      finish(ledger, job, acknowledged);
      ledger.goOn();
    }
  }

  @Test
  void afterAFullDisk() throws IOException {
    Random random = new Random(PowerCuts.SEED);
    Path root = temp.resolve("warehouse");
    int faults = 0;
    try (Ledger ledger = new Ledger(root)) {
      ledger.create(2 + (int) (PowerCuts.SEED % 2));
      Totals totals = START;
      for (Job job : JOBS) {
        Totals before = totals;
        faults +=
            FullDisk.atSteps(random, step -> strike(root, job, before, step, random.nextBoolean()));
        run(ledger, job);
        totals = job.after();
      }
    }
    System.out.println(faults + " full disks checked");
    assertThat(faults).isGreaterThanOrEqualTo(JOBS.size());
  }

  private boolean strike(Path root, Job job, Totals before, int step, boolean lasting) {
    Path copy = temp.resolve("copy");
    try {
      Disk.delete(copy);
      VolatileDisk.copy(root, copy);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    try (Ledger ledger = new Ledger(copy)) {
      FullDisk fault = FullDisk.strike(step, lasting, () -> run(ledger, job));
      try {
        finish(ledger, job, fault.error() == null ? job.after() : before);
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError(job.file() + " after " + fault.moment(), e);
      }
      return fault.reached();
    }
  }

  private void finish(Ledger ledger, Job job, Totals acknowledged) {
    Totals found = totals(ledger);
    Totals after = job.after();
    assertThat(found.events()).isIn(acknowledged.events(), after.events());
    assertThat(found.t()).isIn(acknowledged.t(), after.t());
    assertThat(found.fresh()).isIn(acknowledged.fresh(), after.fresh());
    assertThat(found.errors())
        .isGreaterThanOrEqualTo(Math.min(acknowledged.errors(), after.errors()));
    run(ledger, job);
    assertThat(totals(ledger)).isEqualTo(after);
  }

  private void run(Ledger ledger, Job job) {
    Ingestion ingestion = new Ingestion(ledger.store(), job.options(), notice -> {});
    if (job.content() == null) {
      ingestion.replayErrors(error -> true);
      return;
    }
    try {
      Path file = Files.writeString(temp.resolve(job.file()), job.content());
      ingestion.applyFiles(List.of(file.toString()), InputStream.nullInputStream());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Totals totals(Ledger ledger) {
    return new Totals(
        sum(ledger, "events"),
        ledger.content().sum(),
        ledger.store().table(TableName.of("fresh")).isPresent() ? sum(ledger, "fresh") : 0,
        ledger.store().errors().count());
  }

  private static long sum(Ledger ledger, String table) {
    return (long) ledger.run("SELECT ifnull(sum(n), 0)::BIGINT FROM " + table).get(0).get(0);
  }

  private static OptionValues intoEvents() {
    return new OptionValues().set(Option.TABLE, "events");
  }

  private static String numbers(int last) {
    return IntStream.rangeClosed(1, last).mapToObj(n -> n + "\n").collect(joining());
  }
}
