package dev.tarn.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.TableName;
import dev.tarn.core.type.DataType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NamespaceTest {
  @TempDir Path folder;

  @Test
  void aStoppedClockGivesEveryTimeFunctionOneInstantUntilTheNextStatement() {
    try (DuckDb duck = DuckDb.open(folder);
        Namespace namespace = new Namespace(duck)) {
      namespace.setTimeZone("Asia/Tokyo");
      namespace.stopClock(Instant.parse("2020-01-01T20:02:03Z"));
      String query =
          "SELECT concat_ws(' | ', now(), current_timestamp, current_date, today(), localtimestamp, localtime, current_time, ago(INTERVAL 1 DAY))";
      assertThat(namespace.connection().value(query))
          .isEqualTo(
              "2020-01-02 05:02:03+09 | 2020-01-02 05:02:03+09 | 2020-01-02 | 2020-01-02 | 2020-01-02 05:02:03 | 05:02:03 | 05:02:03+09 | 2020-01-01 05:02:03+09");
      namespace.startStatement();
      assertThat(namespace.connection().value("SELECT year(now()) > 2020")).isEqualTo(true);
    }
  }

  @Test
  void aDescriptionFollowsItsNamesAndFiles() throws IOException {
    try (DuckDb duck = DuckDb.open(folder);
        Namespace namespace = new Namespace(duck)) {
      namespace.use("public");
      for (DataType type : List.of(DataType.INT, DataType.STRING)) {
        List<ResultColumn> columns = List.of(ResultColumn.of("a", type));
        namespace.show(List.of(Namespace.Entry.standIn(TableName.of("t"), columns)));
        assertThat(namespace.describe("FROM t")).isEqualTo(columns);
      }
      Path file = folder.resolve("f.csv");
      for (String name : List.of("first", "second")) {
        Files.writeString(file, name + "\n1\n");
        assertThat(namespace.describe("FROM read_csv('" + file + "')").get(0).name())
            .isEqualTo(name);
      }
    }
  }

  @Test
  void aSharedTableIsFilledOnceAndGoesWhenItsSuccessorComesAndNoOneHoldsIt() {
    List<String> filled = new ArrayList<>();
    try (DuckDb duck = DuckDb.open(folder);
        Namespace first = new Namespace(duck);
        Namespace second = new Namespace(duck)) {
      Consumer<String> fill =
          table -> {
            filled.add(table);
            first.connection().execute("CREATE TABLE " + table + " AS SELECT " + filled.size());
          };
      assertThatThrownBy(() -> first.share("v", 1, table -> first.connection().execute("nonsense")))
          .isInstanceOf(TarnException.class);
      String old = first.share("v", 1, fill);
      assertThat(second.share("v", 1, fill)).isEqualTo(old);
      first.startStatement();
      first.share("v", 2, fill);
      assertThat(second.connection().value("FROM " + old)).isEqualTo(1);
      second.startStatement();
      first.share("v", 3, fill);
      assertThat(filled).hasSize(3);
      assertThatThrownBy(() -> second.connection().value("FROM " + old))
          .hasMessageContaining("does not exist");
    }
  }
}
