package dev.tarn.engine.convert;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.table.Column;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.TypeNames;
import dev.tarn.core.type.Values;
import dev.tarn.core.type.Vectors;
import dev.tarn.duckdb.ColumnBatches;
import dev.tarn.duckdb.DuckConnection;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.duckdb.DuckTypes;
import dev.tarn.engine.statement.RowSource.Cell;
import dev.tarn.engine.statement.RowSource.CellKind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.FieldVector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LiteralsTest {
  private static final List<String> TYPES =
      List.of(
          "BOOLEAN",
          "TINYINT",
          "SMALLINT",
          "INT",
          "BIGINT",
          "FLOAT",
          "DOUBLE",
          "DECIMAL(4,2)",
          "DECIMAL(3,3)",
          "DECIMAL(38,10)",
          "STRING",
          "DATE",
          "TIME",
          "TIMESTAMP",
          "TIMESTAMPTZ",
          "UUID",
          "BINARY",
          "JSON");

  private final Random random = new Random(11);

  @Test
  void whatIsReadDirectlyIsWhatDuckDbReads(@TempDir Path folder) {
    List<String> texts = Stream.generate(this::text).limit(3000).toList();
    try (DuckDb duck = DuckDb.open(folder);
        DuckConnection connection = duck.connect()) {
      for (DataType type : TYPES.stream().map(TypeNames::parse).toList()) {
        List<String> read = new ArrayList<>();
        List<Object> values = new ArrayList<>();
        for (String text : texts) {
          Optional<Object> value =
              Literals.read(new Cell(CellKind.STRING, Values.quote(text)), type);
          value.ifPresent(values::add);
          value.ifPresent(unused -> read.add("(" + Values.quote(text) + ")"));
        }
        assertThat(read).as(type.toString()).hasSizeGreaterThan(5);
        String sql =
            "SELECT "
                + DuckTypes.cast("v", type)
                + " FROM (VALUES "
                + String.join(", ", read)
                + ") t(v)";
        try (ColumnBatches batches =
                connection.batches(sql, List.of(Column.optional(1, "v", type)));
            FieldVector cast = batches.next().get(0)) {
          assertThat(
                  IntStream.range(0, cast.getValueCount())
                      .mapToObj(row -> Vectors.get(type, cast, row)))
              .as(type.toString())
              .isEqualTo(values);
        }
      }
    }
  }

  private String text() {
    String sign = random.nextBoolean() ? "-" : "";
    String day =
        String.format(
            Locale.ROOT,
            "%04d-%02d-%02d",
            random.nextInt(2500),
            random.nextInt(14),
            random.nextInt(33));
    String clock =
        String.format(
                Locale.ROOT,
                "%02d:%02d:%02d",
                random.nextInt(25),
                random.nextInt(61),
                random.nextInt(61))
            + (random.nextBoolean() ? "" : "." + digits(8));
    return switch (random.nextInt(12)) {
      case 0 -> sign + digits(20);
      case 1 -> sign + digits(3) + "." + digits(4);
      case 2 -> sign + digits(32) + "." + digits(32);
      case 3 -> sign + "0." + digits(4);
      case 4 -> day;
      case 9 -> sign + digits(2) + "." + digits(17) + pick("e", "e-", "E+") + digits(3);
      case 10 -> pick("NaN", "-Infinity", "\\x00\\xfF", "\\x00ff", "\\x4");
      case 11 -> pick("{\"a\": [1, null]} ", "[1,]", "1 2", "{", "\"\\ud800\"", "\"\\u00e9\"");
      case 5 -> clock;
      case 6, 7 ->
          day + pick(" ", "T") + clock + pick("", "", "Z", "+00", "-07", "+05:30", "-00:30", "+19");
      default ->
          pick(
              "true",
              "FALSE",
              "it's",
              "",
              new UUID(random.nextLong(), random.nextLong()).toString());
    };
  }

  private String digits(int most) {
    return random
        .ints(1 + random.nextInt(most), 0, 10)
        .mapToObj(Integer::toString)
        .collect(joining());
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
