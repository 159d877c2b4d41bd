package dev.tarn.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each variation of a file gives the clean file's rows, or a message that says what to add. */
class TextFilesTest extends WarehouseTest {
  private static final List<String> CLEAN =
      List.of("1|Säge; \"groß\"|1234.50|2026-04-13", "2|NULL|-3.10|2026-03-04");
  private static final String CSV =
      "id,label,unit_price,day\n1,\"Säge; \"\"groß\"\"\",1234.5,2026-04-13\n2,,-3.1,2026-03-04\n";
  private static final String FIRST =
      "{\"id\": 1, \"label\": \"S\\u00e4ge; \\\"groß\\\"\", \"unit_price\": 1234.5, \"day\": \"2026-04-13\"}";
  private static final String SECOND =
      "{\"id\": 2, \"unit_price\": -31e-1, \"day\": \"2026-03-04\"}";

  private int tables;

  private String newTable() {
    warehouse.create("t" + ++tables, "id INT; label STRING; unit_price DECIMAL(8,2); day DATE");
    return "t" + tables;
  }

  private void assertReadsClean(String name, byte[] content) {
    String table = newTable();
    warehouse.ingest("--table " + table, warehouse.write(table + name, content));
    assertThat(warehouse.errors()).as(new String(content, StandardCharsets.UTF_8)).isEmpty();
    assertThat(warehouse.rows(table))
        .as(new String(content, StandardCharsets.UTF_8))
        .isEqualTo(CLEAN);
  }

  @Test
  void csvLayouts() {
    Stream.of(
            CSV.replace("\n", "\r\n"),
            CSV.replace("\n", "\r").strip(),
            CSV.replace(",", "\t"),
            CSV.replace(",", "|"),
            "```csv\n" + CSV + "```\n",
            CSV.replace("\n", ",\n").replace("day,", "day"),
            CSV.replace("\n", ",0\n").replace("day,0", "day,1"),
            CSV.replace(",", ", "),
            CSV.replace("\n", ",\n") + ",,,,\n\n  \n",
            "sep=:\n" + CSV.replace(",", ":"),
            "Tool prices,,,\nExported,2026-05-01\n\n"
                + CSV.replace("id,label,unit_price,day", "ID , Label,Unit Price,DAY"),
            CSV.replace("\n2,", "\nid,label,unit_price,day\n2,"),
            "id;label;unit_price;day\n1;\"Säge; \"\"groß\"\"\";1.234,50;13.04.2026\n2;;3,10-;04.03.2026\n",
            CSV.replace("1234.5", "\"1,234.5\"")
                .replace("-3.1", "(3.10)")
                .replace("2026-04-13", "4/13/2026")
                .replace("2026-03-04", "3/4/2026"),
            CSV.replace("2026-04-13", "13 Apr 2026")
                .replace("2026-03-04", "\"March 4, 2026\"")
                .replace("\n1,", "\n1.0,"))
        .forEach(text -> assertReadsClean(".csv", text.getBytes(StandardCharsets.UTF_8)));
  }

  @Test
  void encodings() {
    for (String text : List.of(CSV, FIRST + "\n" + SECOND)) {
      Stream.of("UTF-16", "UTF-16LE", "x-UTF-16LE-BOM", "windows-1252")
          .forEach(name -> assertReadsClean("", text.getBytes(Charset.forName(name))));
      assertReadsClean("", ("\uFEFF" + text).getBytes(StandardCharsets.UTF_8));
    }
  }

  @Test
  void jsonLayouts() {
    Stream.of(
            "[" + FIRST + "," + SECOND + "]",
            "// exported\r\n[\r\n"
                + (FIRST + ",\r\n" + SECOND).replace(", \"", ",\r\n  \"")
                + ",\r\n]",
            FIRST + SECOND + "\n\n")
        .forEach(text -> assertReadsClean(".json", text.getBytes(StandardCharsets.UTF_8)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "id,day~1,03/04/2026 | --date-order | day-first | 1;NULL;NULL;2026-04-03",
        "id;unit_price~1;1.230 | --decimal-separator | comma | 1;NULL;1230.00;NULL",
        "id,unit_price~1,\"1,230\" | --decimal-separator | comma | 1;NULL;1.23;NULL",
        "1,saw~2,file | --columns | id,label | 1;saw;NULL;NULL"
      })
  void whatIsAmbiguousNamesItsOption(String text, String option, String value, String row) {
    String table = newTable();
    Path file = warehouse.write("a.csv", text.replace('~', '\n'));

    assertThatThrownBy(() -> warehouse.ingest("--table " + table, file))
        .hasMessageContaining("a.csv")
        .hasMessageContaining(option);
    assertThat(warehouse.rows(table)).isEmpty();

    warehouse.ingest("--table " + table + " " + option + " " + value, file);
    assertThat(warehouse.rows(table)).contains(row.replace(';', '|'));
  }

  @Test
  void anotherScriptIsNotMistakenForWindows1252() {
    String table = newTable();
    Path file =
        warehouse.write("a.csv", "id,label\n1,Пила\n".getBytes(Charset.forName("windows-1251")));

    assertThatThrownBy(() -> warehouse.ingest("--table " + table, file))
        .hasMessageContaining("--encoding");
    warehouse.ingest("--table " + table + " --encoding windows-1251", file);
    assertThat(warehouse.rows(table)).containsExactly("1|Пила|NULL|NULL");
  }

  @Test
  void aBrokenRowCostsOnlyItself() {
    String table = newTable();

    warehouse.csv(
        "--table " + table,
        "id,label\n1,\"two\nlines\"\n2,\"open\n3,5\" pipe\n4\n5,a,b\n6,\"\"\n7,\n");

    assertThat(warehouse.query(table, "SELECT id, label FROM t"))
        .containsExactly("1|two\nlines", "3|5\" pipe", "6|", "7|NULL");
    assertThat(warehouse.errorCodes())
        .containsExactly("4 MALFORMED_RECORD", "6 MALFORMED_RECORD", "7 MALFORMED_RECORD");
  }

  @Test
  void theInnerLinesOfABrokenObjectAreNotRecords() {
    String table = newTable();

    warehouse.json(
        "--table " + table,
        "{\n  'id': oops,\n  'parts': [\n    {'id': 5}\n  ]\n}\n{\n  'id': 2\n}\n");

    assertThat(warehouse.query(table, "SELECT id FROM t")).containsExactly("2");
    assertThat(warehouse.errorCodes()).containsExactly("1 MALFORMED_RECORD");
  }

  @Test
  void limitsAndForeignFormatsAreRefusedByName() {
    String options = "--table " + newTable();

    warehouse.json(options, "{'id': " + "[".repeat(100_000) + "\n{'id': 1e999999999}\n");
    assertThat(warehouse.errors())
        .extracting(error -> error.message())
        .satisfiesExactly(
            message -> assertThat(message).contains("128 levels"),
            message -> assertThat(message).contains("too large"));
    assertThatThrownBy(() -> warehouse.json(options, "{'label': '" + "x".repeat(65 << 20) + "'}"))
        .hasMessageContaining("64 MiB");
    assertThatThrownBy(() -> warehouse.json(options, "[{'id': 1},\n"))
        .hasMessageContaining("inside an array");
    assertThatThrownBy(() -> warehouse.csv(options, "PK\3\4..."))
        .hasMessageContaining("save the sheet as CSV");
  }
}
