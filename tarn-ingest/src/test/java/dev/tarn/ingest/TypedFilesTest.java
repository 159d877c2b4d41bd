package dev.tarn.ingest;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.type.Values;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TypedFilesTest extends WarehouseTest {
  private static String sdc(String... fields) {
    return Stream.of(fields)
        .map(field -> field.split(" ", 3))
        .map(
            field ->
                "{'sqpath':'/" + field[0] + "','type':'" + field[1] + "','value':" + field[2] + "}")
        .collect(
            joining(
                ",",
                "{'header':{'values':{}},'value':{'type':'LIST_MAP','sqpath':'','value':[",
                "]}}\n"));
  }

  @Test
  void everySdcTypeHasItsColumn() {
    String record =
        sdc(
            "b BOOLEAN true",
            "y BYTE 1",
            "s SHORT 2",
            "i INTEGER '3'",
            "l LONG '4'",
            "f FLOAT '0.1'",
            "d DOUBLE 'NaN'",
            "n DECIMAL '1.25'",
            "c CHAR 'x'",
            "bytes BYTE_ARRAY 'AP8='",
            "day DATE 86400000",
            "at DATETIME 1500",
            "time TIME 61000",
            "zoned ZONED_DATETIME '2026-01-01T01:00+01:00[Europe/Oslo]'",
            "list LIST [{'type':'LONG','value':'5'}]",
            "map MAP {'k':{'type':'DATE','value':0}}",
            "none INTEGER null");

    warehouse.ingest(
        "--table t --create",
        warehouse.write(
            "sdc-1", ("\u00a1" + record.replace('\'', '"')).getBytes(StandardCharsets.ISO_8859_1)));

    assertThat(warehouse.columns("t"))
        .isEqualTo(
            "b BOOLEAN; y TINYINT; s SMALLINT; i INT; l BIGINT; f FLOAT; d DOUBLE; n DECIMAL(38,18); c STRING; bytes BINARY; day DATE;"
                + " at TIMESTAMP; time TIME; zoned TIMESTAMPTZ; list BIGINT[]; map JSON; none INT");
    assertThat(warehouse.rows("t"))
        .containsExactly(
            "true|1|2|3|4|0.1|nan|1.250000000000000000|x|\\x00\\xFF|1970-01-02|1970-01-01 00:00:01.5|00:01:01|2026-01-01 00:00:00+00|[5]|{\"k\":\"1970-01-01\"}|NULL");
  }

  @Test
  void sdcDatesCharactersAndListsFitNoOtherColumn() {
    warehouse.create("t", "n BIGINT; text STRING; at TIMESTAMP");

    warehouse.json(
        "--table t",
        sdc("n DATE 0")
            + sdc("n CHAR '5'")
            + sdc("text DATETIME 0")
            + sdc("text LIST []")
            + sdc("at LONG '1767225600123'"));

    assertThat(warehouse.errorCodes())
        .containsExactly(
            "1 INVALID_VALUE", "2 INVALID_VALUE", "3 INVALID_VALUE", "4 INVALID_VALUE");
    assertThat(warehouse.rows("t")).containsExactly("NULL|NULL|2026-01-01 00:00:00.123");
  }

  @Test
  void expressionsSeeSdcHeadersAndFieldAttributesAndCsvFractions() {
    warehouse.create("t", "n DOUBLE");

    warehouse.json(
        "--table ${record:id()} --precondition record:fieldAttributeOrDefault('/n', 'scale', '0') == 2",
        (sdc("n DECIMAL '1.25','attributes':{'scale':'2'}") + sdc("n DECIMAL '1'"))
            .replace("'values'", "'sourceId':'t','values'"));
    warehouse.csv("--table t --precondition record:value('/n') > 2", "n\n2.5\n1.5\n3\n");

    assertThat(warehouse.rows("t")).containsExactly("1.25", "2.5", "3.0");
    assertThat(warehouse.errorCodes())
        .containsExactly("2 PRECONDITION_FAILED", "3 PRECONDITION_FAILED");
  }

  @ParameterizedTest
  @ValueSource(strings = {"snappy", "zstd", "gzip"})
  void parquetKeepsItsTypesAndIsAppliedOnce(String codec) {
    Path file = folder.resolve("a.parquet");
    String rows =
        "SELECT 1::TINYINT a, 18446744073709551615::UBIGINT b, 4294967295::UINTEGER c, -1.25::DECIMAL(9,2) d, 1e25::DECIMAL(38,3) e,"
            + " 0.1::FLOAT f, 'zoë' g, '\\xFF'::BLOB h, DATE '1969-12-31' i, TIME '01:02:03.4' j, '2026-01-01 00:00:00.123'::TIMESTAMP_MS k,"
            + " TIMESTAMPTZ '2026-01-01 00:00:00Z' l, 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::UUID m, [1, NULL] n, NULL::INT o";
    warehouse.executeInDuckDb(
        "COPY (SELECT *, {'x': [true]} p, MAP {1: 'a'} q FROM ("
            + rows
            + ")) TO "
            + Values.quote(file.toString())
            + " (COMPRESSION "
            + codec
            + ")");

    warehouse.ingest("--table t --create", file);
    warehouse.ingest("--table t", file);

    assertThat(warehouse.query("t", "SELECT * EXCLUDE (p, q) FROM t"))
        .isEqualTo(warehouse.query("t", rows));
    assertThat(warehouse.query("t", "SELECT p, q FROM t"))
        .containsExactly("{\"x\":[true]}|{\"1\":\"a\"}");
  }

  @Test
  void avroKeepsItsTypesAndIsRefusedWhenCutShort() throws IOException {
    Schema schema =
        new Schema.Parser()
            .parse(
                """
                {'type': 'record', 'name': 'r', 'fields': [
                  {'name': 'id', 'type': 'int'}, {'name': 'name', 'type': ['null', 'string']},
                  {'name': 'price', 'type': {'type': 'bytes', 'logicalType': 'decimal', 'precision': 6, 'scale': 2}},
                  {'name': 'at', 'type': {'type': 'long', 'logicalType': 'timestamp-millis'}},
                  {'name': 'tags', 'type': {'type': 'array', 'items': 'long'}}]}
                """
                    .replace('\'', '"'));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
      writer.setCodec(CodecFactory.snappyCodec()).create(schema, bytes);
      GenericData.Record record = new GenericData.Record(schema);
      Object[] values = {1, null, ByteBuffer.wrap(new byte[] {-1}), 1500L, List.of(7L)};
      IntStream.range(0, values.length).forEach(i -> record.put(i, values[i]));
      writer.append(record);
    }

    warehouse.ingest("--table t --create", warehouse.write("a.avro", bytes.toByteArray()));

    assertThat(warehouse.columns("t"))
        .isEqualTo("id INT; name STRING; price DECIMAL(6,2); at TIMESTAMPTZ; tags BIGINT[]");
    assertThat(warehouse.rows("t")).containsExactly("1|NULL|-0.01|1970-01-01 00:00:01.5+00|[7]");
    Path cut = warehouse.write("b.avro", Arrays.copyOf(bytes.toByteArray(), bytes.size() - 20));
    assertThatThrownBy(() -> warehouse.ingest("--table t", cut)).hasMessageContaining("damaged");
  }
}
