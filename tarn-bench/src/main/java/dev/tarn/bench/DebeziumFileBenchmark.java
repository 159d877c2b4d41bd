package dev.tarn.bench;

import dev.tarn.duckdb.DuckConnection;
import dev.tarn.duckdb.DuckDb;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The standard stream as a file of PostgreSQL's Debezium events: a whole {@code tarn ingest}
 * process, beside DuckDB only parsing the same fields in a process that is already warm.
 */
final class DebeziumFileBenchmark {
  private static final String PARSE =
      """
      SELECT concat_ws(' ', count(op), count(before.id), count(id), count(custid), count(region),
        count(status), count(amt), count(qty), count(ts), count(note)) FROM (
        SELECT op, before, after.* FROM read_json(?, format = 'newline_delimited', columns = {
          op: 'VARCHAR', before: 'STRUCT(id BIGINT)',
          after: 'STRUCT(id BIGINT, custid INT, region VARCHAR, status VARCHAR, amt VARCHAR, qty INT, ts BIGINT, note VARCHAR)'}))
      """;

  private DebeziumFileBenchmark() {}

  /** The file has a load of so many rows, and as many changes. */
  static double run(int loadRows, int rounds) {
    OrderStream stream = new OrderStream(loadRows, false);
    long lines = 2L * loadRows;
    List<Double> duck = new ArrayList<>();
    List<Double> tarn = new ArrayList<>();
    long bytes =
        Measure.inFolder(
            folder -> {
              Path file = folder.resolve("orders.jsonl");
              write(stream, file);
              // Builds Tarn if need be, and brings the file into the page cache.
              execute(List.of("--version"));
              String counts = counts(stream, lines);
              parse(file, counts);
              for (int round = 0; round < rounds; round++) {
                duck.add(lines / parse(file, counts));
                tarn.add(lines / ingest(stream, file));
              }
              return file.toFile().length();
            });
    return Race.share("Lines/s, of " + bytes / lines + " bytes", "DuckDB's read_json", duck, tarn);
  }

  /** What {@link #PARSE} must count: the events, the deletes, and each field of the new rows. */
  private static String counts(OrderStream stream, long lines) {
    long deletes =
        IntStream.range(0, Math.toIntExact(lines))
            .filter(change -> stream.kind(change) == OrderStream.Kind.DELETE)
            .count();
    return lines + " " + deletes + (" " + (lines - deletes)).repeat(8);
  }

  private static double parse(Path file, String counts) {
    try (DuckDb duck = DuckDb.open(file.resolveSibling("tmp"));
        DuckConnection connection = duck.connect()) {
      return Measure.seconds(
          () -> {
            Object parsed = connection.value(PARSE, file.toString());
            if (!counts.equals(parsed)) {
              throw new IllegalStateException("DuckDB counted " + parsed + ", not " + counts);
            }
          });
    }
  }

  private static double ingest(OrderStream stream, Path file) {
    return Measure.inFolder(
        folder -> {
          try (TarnSubject subject =
              new TarnSubject(folder, TarnSubject.KeyShape.BIGINT, Map.of())) {
            List<String> arguments =
                List.of(
                    "ingest",
                    "-w",
                    folder.toString(),
                    "--change-log-format",
                    "debezium",
                    "--table",
                    subject.table().name().toString(),
                    file.toString());
            double seconds = Measure.seconds(() -> execute(arguments));
            subject.readBack().requireEqual(stream.expected(), "tarn ingest");
            return seconds;
          }
        });
  }

  private static void execute(List<String> arguments) {
    List<String> command =
        new ArrayList<>(List.of(System.getenv().getOrDefault("TARN_COMMAND", "./tarn")));
    command.addAll(arguments);
    try {
      ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
      builder.environment().remove("TARN_JAVA_OPTS");
      Process process = builder.start();
      String said = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
      if (process.onExit().join().exitValue() != 0) {
        throw new IllegalStateException(said);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void write(OrderStream stream, Path file) {
    try (java.io.Writer out = Files.newBufferedWriter(file)) {
      for (int commit = 0; commit < 2 * stream.commitsPerPhase(); commit++) {
        for (int change : stream.changesOf(commit).toArray()) {
          out.write(event(stream.kind(change), stream.order(change), change));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** As Debezium 3 writes it without schemas, for a table with the default replica identity. */
  private static String event(OrderStream.Kind kind, Order order, int change) {
    long lsn = 26_000_000L + change * 176L;
    long micros = order.micros() + change % 997;
    String images =
        kind == OrderStream.Kind.DELETE
            ? "{\"id\":"
                + order.id()
                + ",\"custid\":null,\"region\":null,\"status\":null,\"amt\":null,\"qty\":null,\"ts\":null,\"note\":null},\"after\":null"
            : "null,\"after\":" + row(order);
    return "{\"before\":"
        + images
        + ",\"source\":{\"version\":\"3.6.1.Final\",\"connector\":\"postgresql\",\"name\":\"shop\",\"ts_ms\":"
        + micros / 1000
        + ",\"snapshot\":\"false\",\"db\":\"shop\",\"sequence\":\"[\\\""
        + (lsn - 48)
        + "\\\",\\\""
        + lsn
        + "\\\"]\",\"schema\":\"public\",\"table\":\"orders\",\"txId\":"
        + (1000 + change)
        + ",\"lsn\":"
        + lsn
        + ",\"xmin\":null},\"transaction\":null,\"op\":\""
        + (kind == OrderStream.Kind.INSERT ? 'c' : kind == OrderStream.Kind.UPDATE ? 'u' : 'd')
        + "\",\"ts_ms\":"
        + (micros / 1000 + 7)
        + ",\"ts_us\":"
        + (micros + 7000)
        + ",\"ts_ns\":"
        + (micros + 7000) * 1000
        + "}\n";
  }

  private static String row(Order order) {
    return "{\"id\":"
        + order.id()
        + ",\"custid\":"
        + order.customer()
        + ",\"region\":\""
        + order.region()
        + "\",\"status\":\""
        + order.status()
        + "\",\"amt\":\""
        + Base64.getEncoder().encodeToString(BigInteger.valueOf(order.cents()).toByteArray())
        + "\",\"qty\":"
        + order.quantity()
        + ",\"ts\":"
        + order.micros()
        + ",\"note\":\""
        + order.note()
        + "\"}";
  }
}
