package dev.tarn.ingest.convert;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.type.DataType;
import dev.tarn.core.type.TypeNames;
import dev.tarn.core.type.Values;
import dev.tarn.core.type.Vectors;
import dev.tarn.ingest.Warehouse;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.record.DateOrder;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonParser;
import dev.tarn.ingest.record.Notices;
import dev.tarn.ingest.record.RecordException;
import dev.tarn.ingest.record.Spellings;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Base64;
import java.util.Optional;
import java.util.Random;
import org.apache.arrow.vector.FieldVector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CellWriterTest {
  private static final Spellings SPELLINGS =
      new Spellings() {
        @Override
        public boolean pointMayGroup() {
          return false;
        }

        @Override
        public char givenDecimalMark() {
          return 0;
        }

        @Override
        public Optional<DateOrder> givenDateOrder() {
          return Optional.empty();
        }

        @Override
        public char decimalMark(InputRecord record, int node) {
          throw RecordException.invalid("ambiguous");
        }

        @Override
        public boolean dayFirst(InputRecord record, int node) {
          throw RecordException.invalid("ambiguous");
        }

        @Override
        public DateOrder shortDateOrder(InputRecord record, int node) {
          throw RecordException.invalid("ambiguous");
        }

        @Override
        public int year(InputRecord record, int node, int twoDigits) {
          throw RecordException.invalid("ambiguous");
        }
      };

  /** The stored value as a SQL literal without quotes, or after a ! the reason for refusing it. */
  private static String convert(Convention convention, String json, String typeName) {
    DataType type = TypeNames.parse(typeName);
    InputRecord record = new InputRecord();
    byte[] text = ("[" + json + "]").getBytes(StandardCharsets.UTF_8);
    new JsonParser(record).parseRecord(text, 0, text.length);
    try (FieldVector vector = Vectors.create("c", type)) {
      new CellWriter("c", type, IngestOptions.from(Warehouse.options("")), Notices.silent())
          .write(record, 1, convention, SPELLINGS, vector, 0);
      vector.setValueCount(1);
      return Values.literal(type, Vectors.get(type, vector, 0)).replace("'", "");
    } catch (RecordException e) {
      return "!" + e.getMessage();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          PLAIN | -128 | TINYINT | -128
          PLAIN | 128 | TINYINT | !too large
          PLAIN | -9223372036854775808 | BIGINT | -9223372036854775808
          PLAIN | 9223372036854775808 | BIGINT | !too large
          PLAIN | 18446744073709551617 | BIGINT | !too large
          PLAIN | 1.2e1 | INT | 12
          PLAIN | 1.5 | INT | !not a whole number
          PLAIN | " 1 234 " | INT | 1234
          PLAIN | "10²" | INT | !not a number
          PLAIN | "-" | INT | !not a number
          PLAIN | "" | INT | !not a number
          PLAIN | "1,234" | INT | !ambiguous
          PLAIN | "1,23,456.5" | DOUBLE | 123456.5
          PLAIN | "−０.５" | DOUBLE | -0.5
          PLAIN | -0.0 | DOUBLE | -0.0
          PLAIN | 0.1 | FLOAT | 0.1
          PLAIN | 16777217 | FLOAT | !lose digits
          PLAIN | 9007199254740993 | DOUBLE | !lose digits
          PLAIN | 1e39 | FLOAT | !range
          PLAIN | 1e-400 | DOUBLE | !range
          PLAIN | -Infinity | DOUBLE | -Infinity
          PLAIN | NaN | INT | !not a number
          PLAIN | -12.5 | DECIMAL(4,2) | -12.50
          PLAIN | 1.500 | DECIMAL(4,2) | 1.50
          PLAIN | 1.505 | DECIMAL(4,2) | !more than 2 decimals
          PLAIN | 100 | DECIMAL(4,2) | !too large
          PLAIN | 0 | DECIMAL(2,2) | 0.00
          PLAIN | 123456789012345678 | DECIMAL(38,2) | 123456789012345678.00
          PLAIN | "Yes" | BOOLEAN | true
          PLAIN | 2 | BOOLEAN | !not true
          PLAIN | 1.50 | STRING | 1.50
          PLAIN | [1] | STRING | !list or JSON column
          PLAIN | "AP8=" | BINARY | \\x00\\xff
          PLAIN | "2026-02-30" | DATE | !not a date
          PLAIN | "2026-02-03T00:00:00Z" | DATE | 2026-02-03
          PLAIN | "2026-02-03 10:00" | DATE | !not a whole day
          PLAIN | 45000 | DATE | !serial number
          PLAIN | 20260203 | DATE | 2026-02-03
          PLAIN | "03/04/2026" | DATE | !ambiguous
          PLAIN | "12:05 AM" | TIME | 00:05:00
          PLAIN | "2026-01-01T05:30:00.5+0530" | TIMESTAMPTZ | 2026-01-01 00:00:00.500000+00
          PLAIN | "2024-03-01:10:30:00" | TIMESTAMP | 2024-03-01 10:30:00
          PLAIN | "2026-01-01T25:00:00" | TIMESTAMP | !not a timestamp
          PLAIN | 1767225600123 | TIMESTAMP | 2026-01-01 00:00:00.123000
          PLAIN | 1767225600123000 | TIMESTAMP | !--time-unit
          PLAIN | "plain" | JSON | "plain"
          PLAIN | "{\\"a\\": 1}" | JSON | {"a": 1}
          DOCUMENT | "[1]" | JSON | "[1]"
          PLAIN | [["a"], null, []] | STRING[][] | [[a], NULL, []]
          PLAIN | [1, "x"] | INT[] | !not a number
          DEBEZIUM | "/w==" | DECIMAL(4,2) | -0.01
          DEBEZIUM | "12.50" | DECIMAL(4,2) | !--decimal-mode
          DEBEZIUM | {"scale": 2, "value": "BOI="} | DOUBLE | 12.5
          DEBEZIUM | 19783 | DATE | 2024-03-01
          DEBEZIUM | 1000 | TIME(3) | 00:00:01
          DEBEZIUM | -1 | DECIMAL(20,0) | -1
          DEBEZIUM_MYSQL | -1 | DECIMAL(20,0) | 18446744073709551615
          """)
  void convertsExactlyOrSaysWhyNot(
      Convention convention, String json, String type, String expected) {
    String converted = convert(convention, json, type);
    if (expected.startsWith("!")) {
      assertThat(converted).startsWith("!").contains(expected.substring(1));
    } else {
      assertThat(converted).isEqualTo(expected);
    }
  }

  @Test
  void theFastPathsAgreeWithTheJdk() {
    Random random = new Random(3);
    for (int round = 0; round < 3000; round++) {
      BigInteger digits =
          new BigInteger(1 + random.nextInt(70), random)
              .multiply(BigInteger.valueOf(random.nextBoolean() ? 1 : -1));
      String text = new BigDecimal(digits, random.nextInt(6)).toPlainString();
      String base64 = '"' + Base64.getEncoder().encodeToString(digits.toByteArray()) + '"';
      Instant instant =
          Instant.ofEpochSecond(random.nextInt() * 8L, random.nextInt(1_000_000) * 1000L);

      assertThat(convert(Convention.DEBEZIUM, base64, "DECIMAL(30,3)"))
          .isEqualTo(new BigDecimal(digits, 3).toPlainString());
      assertThat(convert(Convention.PLAIN, text, "DECIMAL(30,5)"))
          .isEqualTo(new BigDecimal(text).setScale(5).toPlainString());
      assertThat(convert(Convention.PLAIN, text + (text.contains(".") ? "" : ".5"), "DOUBLE"))
          .isEqualTo(Double.valueOf(text + (text.contains(".") ? "" : ".5")).toString());
      assertThat(
              Instant.parse(
                  convert(Convention.PLAIN, "\"" + instant + "\"", "TIMESTAMP").replace(' ', 'T')
                      + "Z"))
          .isEqualTo(instant);
    }
  }
}
