package dev.tarn.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.TypeNames;
import dev.tarn.ingest.destination.Failure;
import dev.tarn.ingest.destination.KeptRecord;
import dev.tarn.ingest.destination.RowDecoder;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.record.Notices;
import dev.tarn.ingest.source.FilePart;
import dev.tarn.ingest.source.Segment;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Damaged input must end in rows, record errors or a message: never a crash or a hang. For a longer
 * run, set {@code fuzz.rounds} and {@code fuzz.seed}.
 */
@Timeout(value = 20, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FuzzTest extends WarehouseTest {
  private static final int ROUNDS = Integer.getInteger("fuzz.rounds", 1);
  private static final Path RESOURCES = Path.of("src/test/resources");
  private static final List<String> TYPES =
      List.of(
          "BOOLEAN",
          "TINYINT",
          "BIGINT",
          "FLOAT",
          "DOUBLE",
          "DECIMAL(12,2)",
          "DECIMAL(20,0)",
          "STRING",
          "BINARY",
          "DATE",
          "TIME",
          "TIMESTAMP",
          "TIMESTAMPTZ",
          "UUID",
          "JSON",
          "INT[]");
  private static final List<String> FIELDS =
      List.of(
          "name", "amt", "free", "d", "t", "ts", "tstz", "bin", "doc", "tags", "qty", "addr",
          "u64");

  private final Mutations mutations = new Mutations(Long.getLong("fuzz.seed", 1));
  private long rows;
  private long errors;

  @ParameterizedTest
  @CsvSource({
    "debezium, captures/postgres/events-schemas.jsonl",
    "debezium, captures/postgres/events-plain.jsonl",
    "debezium, captures/mysql/events-schemas.jsonl",
    "debezium, captures/mongodb/events-plain-delta.jsonl",
    "mongodb-oplog, captures/mongodb/oplog.jsonl",
    "mongodb-oplog, fuzz/mongodb.jsonl",
    "maxwell, fuzz/maxwell.jsonl",
    "canal, fuzz/canal.jsonl",
    "goldengate, fuzz/goldengate.jsonl",
    "mysql-binlog, fuzz/binlog.jsonl",
    "sql-server, fuzz/flat.jsonl",
    "none, fuzz/sdc.jsonl"
  })
  void changeLogs(String format, String sample) throws IOException {
    List<String> lines = Files.readAllLines(RESOURCES.resolve(sample));
    String options =
        "--change-log-format "
            + format
            + " --format "
            + (sample.contains("sdc") ? "sdc-json" : "json");
    for (int round = 0; round < ROUNDS; round++) {
      StringBuilder log = new StringBuilder();
      for (int i = 0; i < 60; i++) {
        String line = mutations.ofValues(mutations.oneOf(lines));
        decode(options, (mutations.oneOf(lines) + "\n" + line).getBytes(StandardCharsets.UTF_8));
        decode(options, mutations.ofBytes(line.getBytes(StandardCharsets.UTF_8)));
        log.append(mutations.oneOf(lines)).append('\n').append(line).append('\n');
      }
      Path file = warehouse.write("log", log.toString());
      String key = format.startsWith("mongo") || sample.contains("mongo") ? "_id" : "id";
      String create =
          options + " --create --time-unit millis --table t" + round + " --primary-key " + key;
      survive(file, () -> warehouse.ingest(create, file));
    }
    assertThat(List.of(rows, errors)).doesNotContain(0L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "csv.gz", "json", "avro", "parquet"})
  void files(String kind) throws IOException {
    byte[] sample = sample(kind);
    for (int i = 0; i < 150 * ROUNDS; i++) {
      decode("", mutations.ofBytes(sample));
    }
    assertThat(List.of(rows, errors)).doesNotContain(0L);
  }

  private byte[] sample(String kind) throws IOException {
    String csv =
        "Stock\r\n\r\nid;Name;amt;d;ts\r\n1;\"zoë \"\"x\"\"\r\ny\";1.234,5;13/04/26;4 Mar 2026 1:05 PM\r\n2;;(12);N/A;2026-03-04T05:06:07+01:00\r\n";
    return switch (kind) {
      case "csv" -> csv.getBytes(StandardCharsets.UTF_8);
      case "csv.gz" -> PositionsTest.gzip(csv);
      case "json" ->
          "// stock\n[\n {\n  \"id\": 1, \"name\": \"zo\\u00eb\",\n  \"tags\": [1, 2.5e3, NaN]\n },\n {\"id\": 2, \"doc\": {\"a\": null}}\n]\n"
              .getBytes(StandardCharsets.UTF_8);
      case "avro" -> avro();
      default -> {
        Path file = folder.resolve("sample.parquet");
        warehouse.executeInDuckDb(
            "COPY (SELECT i AS id, 'n' || i AS name, 1.25 AS amt, DATE '2026-03-04' AS d, [i, 2] AS tags, MAP {'a': i} AS doc, uuid '00000000-0000-0000-0000-000000000001' AS bin"
                + " FROM range(5) r(i)) TO '"
                + file
                + "' (COMPRESSION uncompressed)");
        yield Files.readAllBytes(file);
      }
    };
  }

  private static byte[] avro() throws IOException {
    String fields =
        "{'type':'record','name':'r','fields':[{'name':'id','type':'int'},{'name':'name','type':['null','string']},"
            + "{'name':'amt','type':{'type':'bytes','logicalType':'decimal','precision':9,'scale':2}},"
            + "{'name':'ts','type':{'type':'long','logicalType':'timestamp-millis'}},"
            + "{'name':'tags','type':{'type':'array','items':'null'}},{'name':'doc','type':{'type':'map','values':'double'}}]}";
    Schema schema = new Schema.Parser().parse(fields.replace('\'', '"'));
    String row =
        "{'id':1,'name':{'string':'bolt'},'amt':'ab','ts':1700000000000,'tags':[null],'doc':{'a':1.5}}"
            .replace('\'', '"');
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataFileWriter<Object> writer =
        new DataFileWriter<>(new GenericDatumWriter<>(schema))
            .create(schema, bytes, new byte[16])) {
      for (int i = 0; i < 20; i++) {
        writer.append(
            new GenericDatumReader<>(schema)
                .read(null, DecoderFactory.get().jsonDecoder(schema, row)));
      }
    }
    return bytes.toByteArray();
  }

  /** Decodes input for a table with a few columns of random types. No store is needed. */
  private void decode(String typed, byte[] input) {
    IngestOptions options = IngestOptions.from(Warehouse.options(typed));
    List<Column> columns =
        new ArrayList<>(List.of(new Column(1, "id", DataType.STRING, false, "none")));
    Stream.generate(() -> mutations.oneOf(FIELDS))
        .distinct()
        .limit(3)
        .forEach(
            name ->
                columns.add(
                    Column.optional(
                        columns.size() + 1, name, TypeNames.parse(mutations.oneOf(TYPES)))));
    TableDefinition table = TableDefinition.of(new TableSchema(columns, List.of("id")), Map.of());
    Path file = warehouse.write("input", input);
    Segment segment =
        new FilePart("input", file.toString(), input.length, null, Long.MAX_VALUE).open(options);
    RowDecoder decoder = new RowDecoder(TableName.of("t"), table, options, Notices.silent());
    survive(file, () -> decoder.read(segment, null, Long.MAX_VALUE, new Counter()));
  }

  private void survive(Path input, Callable<?> read) {
    try {
      read.call();
    } catch (IOException | UncheckedIOException | TarnException refused) {
      assertThat(TarnException.from(refused).code())
          .as("%s", refused)
          .isNotEqualTo(ErrorCode.INTERNAL);
      errors++;
    } catch (Exception | StackOverflowError | OutOfMemoryError crash) {
      throw new AssertionError("Crashed on " + contentOf(input), crash);
    }
  }

  private static String contentOf(Path input) {
    try {
      String text = Files.readString(input, StandardCharsets.ISO_8859_1);
      return text.substring(Math.max(0, text.length() - 600));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class Counter implements RowDecoder.Output {
    @Override
    public void batch(ChangeBatch batch, IntFunction<KeptRecord> recordOfRow) {
      rows += batch.rowCount();
    }

    @Override
    public void truncate() {}

    @Override
    public void error(Failure failure) {
      errors++;
    }
  }
}
