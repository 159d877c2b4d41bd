package dev.tarn.ingest;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Names;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Replays logs from real servers, and compares the tables with what those servers held. */
class CapturesTest extends WarehouseTest {
  private static final Path CAPTURES = Path.of("src/test/resources/captures");
  private static final String DEBEZIUM = "--change-log-format debezium";
  private static final String MYSQL_ITEMS =
      "id INT KEY; name STRING; amt DECIMAL(12,2); d DATE; t %s; dt TIMESTAMP; dt0 TIMESTAMP(0); ts TIMESTAMPTZ; bin BINARY;"
          + " doc JSON; uid STRING; u32 BIGINT; u64 DECIMAL(20,0); ok TINYINT; kind STRING; big STRING";
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .configure(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES, false);

  @Test
  void postgresWithSchemasMakesItsOwnTables() throws IOException {
    assertThat(
            warehouse
                .ingest(DEBEZIUM + " --create", CAPTURES.resolve("postgres/events-schemas.jsonl"))
                .errors())
        .isZero();

    assertThat(warehouse.columns("items"))
        .isEqualTo(
            "id INT KEY; name STRING; amt DECIMAL(12,2); free DECIMAL(38,18); d DATE; t TIME; ts TIMESTAMP; tstz TIMESTAMPTZ;"
                + " bin BINARY; doc JSON; uid UUID; ok BOOLEAN; tags INT[]; big STRING");
    assertTablesEqual(finalRows("postgres"));
  }

  @Test
  void postgresWithoutSchemas() throws IOException {
    warehouse.create(
        "items",
        "id INT KEY; name STRING; amt DECIMAL(12,2); free DECIMAL(20,8); d DATE; t TIME; ts TIMESTAMP; tstz TIMESTAMPTZ;"
            + " bin BINARY; doc JSON; uid UUID; ok BOOLEAN; tags INT[]; big STRING");
    warehouse.create("full_items", "id INT KEY; name STRING; big STRING");
    warehouse.create("scratch", "id INT KEY; name STRING");

    for (String again : List.of("", " --from-start")) {
      assertThat(
              warehouse
                  .ingest(DEBEZIUM + again, CAPTURES.resolve("postgres/events-plain.jsonl"))
                  .errors())
          .isZero();
      assertTablesEqual(finalRows("postgres"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"mysql", "mariadb"})
  void mysqlWithSchemas(String server) throws IOException {
    warehouse.create("items", String.format(MYSQL_ITEMS, "STRING"));

    assertThat(
            warehouse
                .ingest(DEBEZIUM + " --create", CAPTURES.resolve(server + "/events-schemas.jsonl"))
                .errors())
        .isZero();
    assertTablesEqual(finalRows(server));
  }

  @ParameterizedTest
  @ValueSource(strings = {"mysql", "mariadb"})
  void mysqlWithoutSchemasSetsAsideTheTimeThatIsNoTimeOfDay(String server) throws IOException {
    warehouse.create("items", String.format(MYSQL_ITEMS, "TIME"));
    warehouse.create("scratch", "id INT KEY; name STRING");

    warehouse.ingest(DEBEZIUM, CAPTURES.resolve(server + "/events-plain.jsonl"));

    assertThat(warehouse.errors())
        .singleElement()
        .satisfies(
            error ->
                assertThat(error.message())
                    .contains("-360000000000", "items.t", "not within one day"));
    Map<String, List<JsonNode>> expected = finalRows(server);
    expected.get("items").removeIf(row -> row.get("id").asInt() == 4);
    assertTablesEqual(expected);
  }

  @Test
  void mysqlMakesItsOwnTablesOnceToldWhatTheLogCannotTell() {
    warehouse.ingest(
        DEBEZIUM + " --create --bigint u64=unsigned",
        CAPTURES.resolve("mysql/events-schemas.jsonl"));

    assertThat(warehouse.query("items", "SELECT id, t, dt0, u32, u64 FROM t"))
        .containsExactly(
            "3|13:14:15.123456|2024-02-29 13:14:15|4294967295|18446744073709551615",
            "4|-100:00:00|NULL|NULL|NULL");
    assertThat(warehouse.errors()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mysql/events-schemas.jsonl",
        "mariadb/events-schemas.jsonl",
        "mysql/events-plain.jsonl"
      })
  void anUnsignedNumberThatWrappedIsNeverStoredInAGuessedColumn(String file) {
    warehouse.ingest(DEBEZIUM + " --create", CAPTURES.resolve(file));
    warehouse.ingest(DEBEZIUM + " --from-start", CAPTURES.resolve(file));

    assertThat(warehouse.query("items", "SELECT id FROM t WHERE u64 < 0")).isEmpty();
    assertThat(warehouse.errors())
        .anySatisfy(
            error ->
                assertThat(error.message())
                    .contains("lost its sign", "18446744073709551615", "--bigint u64=signed"));
  }

  @ParameterizedTest
  @CsvSource({
    "events-schemas.jsonl, debezium",
    "events-plain.jsonl, debezium",
    "events-plain-delta.jsonl, debezium",
    "oplog.jsonl, mongodb-oplog"
  })
  void mongodb(String file, String format) throws IOException {
    assertThat(
            warehouse
                .ingest(
                    "--create --change-log-format " + format, CAPTURES.resolve("mongodb/" + file))
                .errors())
        .isZero();

    assertThat(warehouse.columns("items"))
        .isEqualTo(
            "_id STRING KEY; name STRING; amt DECIMAL(38,18); n BIGINT; f DOUBLE; at TIMESTAMPTZ; bin BINARY; uid UUID;"
                + " addr JSON; tags STRING[]; tmp BOOLEAN; added BIGINT; x BIGINT");
    List<JsonNode> documents = new ArrayList<>();
    for (String line : Files.readAllLines(CAPTURES.resolve("mongodb/final.jsonl"))) {
      documents.add(plain(JSON.readTree(line)));
    }
    assertTablesEqual(Map.of("items", documents));
    // Debezium gives no event for a collection that is dropped.
    assertThat(warehouse.rows("scratch")).hasSize(format.equals("debezium") ? 1 : 0);
  }

  private static Map<String, List<JsonNode>> finalRows(String server) throws IOException {
    Map<String, List<JsonNode>> tables = new HashMap<>();
    for (String line : Files.readAllLines(CAPTURES.resolve(server + "/final.jsonl"))) {
      JsonNode entry = JSON.readTree(line);
      tables
          .computeIfAbsent(entry.get("table").asText(), name -> new ArrayList<>())
          .add(entry.get("row"));
    }
    return tables;
  }

  /** Has DuckDB cast the server's values to the columns' types, so that Tarn converts none. */
  private void assertTablesEqual(Map<String, List<JsonNode>> expected) {
    expected.forEach(
        (table, rows) -> {
          List<Column> columns = warehouse.table(table).definition().schema().columns();
          rows.forEach(
              row -> assertThat(columns).extracting(Column::name).containsAll(row::fieldNames));
          String values =
              rows.stream()
                  .map(
                      row ->
                          columns.stream()
                              .map(c -> literal(c, row.path(c.name())))
                              .collect(joining(", ", "SELECT ", "")))
                  .collect(joining(" UNION ALL "));
          String stored =
              columns.stream()
                  .map(
                      c ->
                          c.type().equals(DataType.JSON)
                              ? "json(" + c.name() + ")"
                              : Names.quote(c.name()))
                  .collect(joining(", ", "SELECT ", " FROM t"));
          assertThat(warehouse.query(table, stored)).isEqualTo(warehouse.query(table, values));
        });
  }

  private static String literal(Column column, JsonNode value) {
    if (value.isNull() || value.isMissingNode()) {
      return "NULL";
    }
    String text = value.isContainerNode() ? value.toString() : value.asText();
    return switch (column.type().kind()) {
      case BINARY -> "unhex('" + text.replace("\\x", "") + "')";
      case JSON -> "json(" + Values.quote(text) + ")";
      case STRING -> Values.quote(text.replace(":00.000000", ":00"));
      default ->
          Values.quote(text)
              + "::"
              + (column.type().isTimestamp() ? column.type().kind() : column.type());
    };
  }

  /** Canonical Extended JSON as plain values. */
  private static JsonNode plain(JsonNode value) throws IOException {
    if (!value.isObject()) {
      return value;
    }
    Map.Entry<String, JsonNode> first = value.properties().iterator().next();
    if (first.getKey().startsWith("$number")) {
      return JSON.readTree(first.getValue().asText());
    }
    if (first.getKey().equals("$date")) {
      return JSON.valueToTree(Instant.ofEpochMilli(plain(first.getValue()).asLong()).toString());
    }
    if (first.getKey().equals("$binary")) {
      return JSON.valueToTree(
          HexFormat.of()
              .formatHex(Base64.getDecoder().decode(first.getValue().get("base64").asText())));
    }
    ObjectNode object = JSON.createObjectNode();
    for (Map.Entry<String, JsonNode> field : value.properties()) {
      object.set(field.getKey(), plain(field.getValue()));
    }
    return object;
  }
}
