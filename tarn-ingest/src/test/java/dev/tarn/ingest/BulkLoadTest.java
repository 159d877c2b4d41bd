package dev.tarn.ingest;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.store.TableWriter.OnRejection;
import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.core.table.TableName;
import dev.tarn.core.task.Cluster;
import dev.tarn.core.task.Task;
import dev.tarn.ingest.bulk.BulkLoad;
import dev.tarn.ingest.bulk.Decoding;
import dev.tarn.ingest.bulk.Outcome;
import dev.tarn.ingest.destination.Destination;
import dev.tarn.ingest.destination.Failure;
import dev.tarn.ingest.destination.KeptRecord;
import dev.tarn.ingest.destination.Meter;
import dev.tarn.ingest.destination.RowDecoder;
import dev.tarn.ingest.destination.Targets;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.option.OptionValues;
import dev.tarn.ingest.record.Notices;
import dev.tarn.ingest.source.FilePart;
import dev.tarn.ingest.source.FileSource;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The splits of a file, decoded apart, give what one pass gives. */
class BulkLoadTest extends WarehouseTest {
  private static final int ROWS = 30_000;

  private int splitCount;

  private void load(String typed, Path file) {
    OptionValues values = Warehouse.options(typed);
    IngestOptions options = IngestOptions.from(values);
    Notices notices = Notices.silent();
    try (FileSource source =
            new FileSource(
                List.of(file.toString()), InputStream.nullInputStream(), options, notices);
        Destination destination =
            new Destination(new Targets(warehouse.store(), null), options, notices, new Meter())) {
      destination.apply(
          source.poll(),
          (segments, table) ->
              new BulkLoad(values, notices)
                  .load(segments, table, thisThread(), inTurn(table.writer())));
    }
  }

  /** Runs plain tasks on this thread, which is all that cutting files asks of a cluster. */
  private static Cluster thisThread() {
    return (Cluster)
        Proxy.newProxyInstance(
            Cluster.class.getClassLoader(),
            new Class<?>[] {Cluster.class},
            (proxy, method, arguments) ->
                method.getName().equals("slots")
                    ? (Object) 8
                    : ((List<?>) arguments[1])
                        .stream().map(task -> ((Task<?>) task).run(null)).toList());
  }

  private BulkLoad.Tasks inTurn(TableWriter writer) {
    return (splits, decoding, errors) -> {
      splitCount = splits.size();
      RowDecoder.Output handler =
          new RowDecoder.Output() {
            @Override
            public void batch(ChangeBatch batch, IntFunction<KeptRecord> recordOfRow) {
              for (Rejection rejection : writer.write(batch, OnRejection.SKIP)) {
                error(decoding.failure(recordOfRow.apply(rejection.row()), rejection));
              }
            }

            @Override
            public void truncate() {
              writer.truncate();
            }

            @Override
            public void error(Failure failure) {
              errors.accept(List.of(failure));
            }
          };
      return new Outcome(
          0,
          0,
          0,
          splits.stream()
              .map(split -> decoding.read(split, writer.definition().schema(), handler))
              .toList());
    };
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.jsonl", "a.csv"})
  void everyRecordIsReadOnceAndKeepsItsLine(String name) throws IOException {
    warehouse.create("events", "id INT NOT NULL; note STRING");
    boolean csv = name.endsWith("csv");
    String note = "x".repeat(100);
    IntFunction<String> record =
        id -> {
          String value = id == ROWS - 5 ? (csv ? "" : "null") : "" + id;
          return csv
              ? value + ",\"" + note + "\n1,2\"\r\n"
              : "{\"id\":" + value + ",\r\n\"note\":\"" + note + "\"}\r\n";
        };
    Path file =
        warehouse.write(
            name,
            (csv ? "id,note\r\n" : "\n")
                + IntStream.range(0, ROWS).mapToObj(record).collect(joining()));

    load("--table events", file);
    assertThat(splitCount).isGreaterThan(2);
    Files.writeString(file, record.apply(ROWS), StandardOpenOption.APPEND);
    load("--table events", file);

    assertThat(warehouse.ingest("--table events", file).changes()).isZero();
    assertThat(warehouse.query("events", "SELECT count(*), count(DISTINCT id) FROM t"))
        .containsExactly(ROWS + "|" + ROWS);
    assertThat(warehouse.errorCodes()).containsExactly((2 * (ROWS - 5) + 2) + " NULL_NOT_ALLOWED");
  }

  @Test
  void aBrokenRecordAtTheEndOfASplitBelongsToTheNext() {
    warehouse.create("events", "id INT");
    Path file = warehouse.write("a.jsonl", "{\"id\":1}\n{oops}\n{\"id\":2}\n");
    Decoding decoding =
        new Decoding(TableName.of("events"), Map.of(), Warehouse.options("").asMap());
    List<Failure> failures = new ArrayList<>();
    FilePart first = new FilePart("a.jsonl", file.toString(), file.toFile().length(), null, 9);

    try (TableWriter writer = warehouse.table("events").writer()) {
      Outcome outcome = inTurn(writer).run(List.of(first), decoding, failures::addAll);

      assertThat(outcome.reports().get(0).position()).startsWith("1 9 2 ");
    }
    assertThat(failures).isEmpty();
  }

  @Test
  void aChangeThatNeedsTheStoredRowIsLoadedLocally() {
    warehouse.create("docs", "id INT KEY; body STRING");
    String log =
        """
        {"op":"c","after":{"id":1,"body":"long"}}
        {"op":"d","before":{"id":1}}
        {"op":"c","after":{"id":2,"body":"__debezium_unavailable_value"}}
        """;

    load(
        "--table docs --change-log-format debezium --mutation-buffer-space 1",
        warehouse.write("a.jsonl", log));

    assertThat(warehouse.rows("docs")).containsExactly("2|long");
  }
}
