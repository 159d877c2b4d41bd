package dev.tarn.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.Alteration;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.DataType;
import dev.tarn.ingest.destination.TableTotals;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DestinationTest extends WarehouseTest {
  @BeforeEach
  void createParts() {
    warehouse.create("parts", "id INT KEY; name STRING; qty SMALLINT");
  }

  @Test
  void theFourOperationsKeepAbsentFieldsAndClearNullOnes() {
    Summary summary =
        warehouse.json(
            "--table parts --default-operation insert",
            """
            {'id': 1, 'name': 'bolt', 'qty': 3}
            {'sdc.operation.type': '01', 'ID': 2, 'Name': 'nut', 'qty': 5}
            {'sdc.operation.type': '', 'id': 3}
            {'sdc.operation.type': 3, 'id': 1, 'qty': 4}
            {'sdc.operation.type': '4', 'id': 2, 'name': null}
            {'sdc.operation.type': 2, 'id': 3, 'qty': 'not read'}
            """);

    assertThat(warehouse.rows("parts")).containsExactly("1|bolt|4", "2|NULL|5");
    assertThat(summary.tables()).containsExactly(new TableTotals(TableName.of("parts"), 5, 1, 0));
  }

  @Test
  void eachBadRecordIsKeptWholeWithItsLineAndLeavesNoTraceInTheNextRow() {
    warehouse.json(
        "--table parts --default-operation insert --required-field /name --mutation-buffer-space 2"
            + " --precondition ${record:valueOrDefault('/qty', 0) >= 0}",
        """
        {'id': 1, 'name': 'first'}
        {'id': 1, 'name': 'duplicate'}
        {'sdc.operation.type': 3, 'id': 77, 'name': 'missing'}
        {'id': 5, 'name': 'a long name that must not linger', 'qty': 70000}
        {'id': 6}
        {'id': 7, 'name': null, 'qty': -1}
        {'sdc.operation.type': 7, 'id': 8, 'name': 'x'}
        {'id': 9, 'name': 'broken
        {'id': 10, 'name':
        {'id': 11, 'name': null}
        {'name': 'no key'}
        """);

    assertThat(warehouse.errorCodes())
        .containsExactly(
            "2 DUPLICATE_KEY",
            "3 KEY_NOT_FOUND",
            "4 VALUE_OUT_OF_RANGE",
            "5 MISSING_FIELD",
            "6 PRECONDITION_FAILED",
            "7 UNSUPPORTED_OPERATION",
            "8 MALFORMED_RECORD",
            "9 MALFORMED_RECORD",
            "11 NULL_NOT_ALLOWED");
    assertThat(warehouse.errors().get(0).record())
        .isEqualTo("{\"id\": 1, \"name\": \"duplicate\"}");
    assertThat(warehouse.errors().get(2).message()).contains("70000", "parts.qty", "SMALLINT");
    assertThat(warehouse.rows("parts")).containsExactly("11|NULL|NULL", "1|first|NULL");
  }

  @Test
  void discardingKeepsOnlyRecordsThatLackARequiredField() {
    Summary summary =
        warehouse.json(
            "--table parts --on-record-error discard --unsupported-operation discard --required-field id",
            "{'id': 'x'}\n{'qty': 1}\n{'sdc.operation.type': 9, 'id': 2}\n");

    assertThat(summary.discarded()).isEqualTo(2);
    assertThat(warehouse.errorCodes()).containsExactly("2 MISSING_FIELD");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"id\": 1}", "{\"id\": \"one\"}"})
  void stoppingKeepsWhatCameBeforeAndAFixedFileGoesOnFromThere(String bad) {
    warehouse.create("other", "id INT KEY");
    String options =
        "--table ${record:attributeOrDefault('to', 'parts')} --default-operation insert --on-record-error stop";
    String text =
        "{\"id\": 1}\n{\"to\": \"other\", \"id\": 1}\n%s\n{\"to\": \"other\", \"id\": 2}\n{\"id\": \"worse\"}\n";
    Path file = warehouse.write("parts.jsonl", String.format(text, bad));

    assertThatThrownBy(() -> warehouse.ingest(options, file))
        .hasMessageContaining("parts.jsonl, line 3: ");
    assertThat(warehouse.rows("parts")).containsExactly("1|NULL|NULL");
    assertThat(warehouse.rows("other")).containsExactly("1");

    warehouse.write("parts.jsonl", String.format(text, "{\"id\": 2}").replace("\"worse\"", "3"));
    warehouse.ingest(options, file);
    assertThat(warehouse.query("parts", "SELECT id FROM t")).containsExactly("1", "2", "3");
    assertThat(warehouse.rows("other")).containsExactly("1", "2");
  }

  @Test
  void aMissingLiteralTableStopsTheStartAndAMissingComputedOneIsARecordError() {
    assertThatThrownBy(() -> warehouse.json("--table nowhere", ""))
        .hasMessageContaining("no table nowhere");
    assertThatThrownBy(() -> warehouse.json("--table parts --map /a=nothing", ""))
        .hasMessageContaining("no column nothing");

    warehouse.json(
        "--table impala::default.${str:toLower(record:value('/t'))} --map /info/titles[1]=name",
        "{'t': 'PARTS', 'id': 1, 'name': 'unused', 'info': {'titles': ['a', 'b']}}\n{'t': 'gone', 'id': 2}\n");

    assertThat(warehouse.rows("parts")).containsExactly("1|b|NULL");
    assertThat(warehouse.errorCodes()).containsExactly("2 TABLE_NOT_FOUND");
  }

  @Test
  void aViewTakesNoRows() {
    TableSchema schema = warehouse.table("parts").definition().schema();
    warehouse
        .store()
        .create(
            TableName.of("daily"),
            TableDefinition.of(schema, Map.of("tarn.view.query", "SELECT 1")));

    assertThatThrownBy(() -> warehouse.json("--table daily --create", "{'id': 1}"))
        .hasMessageContaining("daily is a view");
  }

  @Test
  void aLogTableTakesOnlyInserts() {
    warehouse.create("events", "id INT");

    warehouse.json(
        "--table events",
        "{'id': 1}\n{'id': 1}\n{'sdc.operation.type': 2, 'id': 1}\n{'op': 'c'}\n");

    assertThat(warehouse.rows("events")).containsExactly("1", "1");
    assertThat(warehouse.errors())
        .extracting(error -> error.message())
        .satisfiesExactly(
            message -> assertThat(message).contains("--primary-key"),
            message -> assertThat(message).contains("--change-log-format"));
  }

  @Test
  void errorsAreReplayedAsTheyWereReadOnceTheTableIsFixed() {
    warehouse.csv("--table parts", "ID;Qty\n1;70000\n2;many\n3;3\n");
    warehouse.json(
        "--change-log-format canal",
        """
        {'table': 'parts', 'type': 'INSERT', 'data': [{'id': '4', 'qty': '4'}, {'id': '5', 'qty': '80000'}]}
        {'table': 'parts', 'type': 'DELETE', 'data': [{'id': '4'}]}
        {'table': 'later', 'type': 'INSERT', 'data': [{'id': '6'}]}
        """);
    try (TableWriter writer = warehouse.table("parts").writer()) {
      writer.alter(new Alteration.WidenColumn("qty", DataType.INT));
    }

    assertThat(warehouse.ingestion("").replayErrors().errors()).isEqualTo(2);
    assertThat(warehouse.query("parts", "SELECT id, qty FROM t"))
        .containsExactly("1|70000", "3|3", "5|80000");
    assertThat(warehouse.errorCodes())
        .containsExactlyInAnyOrder("3 INVALID_VALUE", "3 TABLE_NOT_FOUND");

    warehouse.create("later", "id INT");
    warehouse.ingestion("--table later").replayErrors();
    assertThat(warehouse.rows("later")).containsExactly("6");
    assertThat(warehouse.errorCodes()).containsExactly("3 INVALID_VALUE");
  }

  @Test
  void randomOperationsMatchAModel() {
    Random random = new Random(7);
    Map<Integer, String[]> model = new HashMap<>();
    List<String> refused = new ArrayList<>();
    StringBuilder lines = new StringBuilder();
    for (int line = 1; line <= 3000; line++) {
      int id = random.nextInt(60);
      int operation = 1 + random.nextInt(4);
      String name = random.nextBoolean() ? "n".repeat(random.nextInt(9)) : null;
      int qty = random.nextInt(40_000);
      lines.append(
          "{'sdc.operation.type': "
              + operation
              + (name == null ? "" : ", 'name': '" + name + "'")
              + ", 'qty': "
              + qty
              + ", 'id': "
              + id
              + "}\n");
      if (operation != 2 && qty > Short.MAX_VALUE) {
        refused.add(line + " VALUE_OUT_OF_RANGE");
      } else if (operation != 4 && (operation == 1) == model.containsKey(id)) {
        refused.add(line + (operation == 1 ? " DUPLICATE_KEY" : " KEY_NOT_FOUND"));
      } else if (operation == 2) {
        model.remove(id);
      } else {
        String[] row = model.computeIfAbsent(id, key -> new String[] {"" + key, "NULL", ""});
        row[1] = name == null ? row[1] : name;
        row[2] = "" + qty;
      }
    }

    warehouse.json("--table parts --mutation-buffer-space 97", lines.toString());

    assertThat(warehouse.errorCodes()).isEqualTo(refused);
    assertThat(warehouse.rows("parts"))
        .isEqualTo(model.values().stream().map(row -> String.join("|", row)).sorted().toList());
  }
}
