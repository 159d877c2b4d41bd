package dev.tarn.engine.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.store.Store;
import dev.tarn.core.table.TableName;
import dev.tarn.engine.TestWarehouse;
import dev.tarn.engine.statement.NamePattern;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Statements about all tables, when one of them is not what the others are. */
class ListingTest {
  @TempDir static Path folder;
  private static TestWarehouse warehouse;
  private static final AtomicBoolean DROP_AFTER_LISTING = new AtomicBoolean();

  @BeforeAll
  static void open() {
    warehouse = new TestWarehouse(folder, ListingTest::droppingWhatItListed);
    warehouse.run(
        "CREATE TABLE kept (id INT PRIMARY KEY); INSERT INTO kept VALUES (1); CHECKPOINT");
  }

  @AfterAll
  static void close() {
    warehouse.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"FROM sys.tables", "FROM sys.columns", "FROM sys.files", "FROM sys.snapshots"})
  void aTableThatIsDroppedMeanwhileIsLeftOut(String query) {
    warehouse.run("CREATE TABLE fleeting (id INT PRIMARY KEY)");
    DROP_AFTER_LISTING.set(true);
    assertThat(warehouse.run(query).toString()).contains("kept").doesNotContain("fleeting");
  }

  @Test
  void upkeepOfAllPassesOverDroppedAndForeignTables() throws Exception {
    String metadata =
        warehouse
            .engine()
            .store()
            .table(TableName.of("kept"))
            .orElseThrow()
            .icebergMetadata()
            .orElseThrow()
            .json();
    Path copy = Files.writeString(folder.resolve("another.metadata.json"), metadata);
    try (Connection catalog =
            DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("catalog.db"));
        Statement statement = catalog.createStatement()) {
      statement.execute(
          "INSERT INTO iceberg_tables VALUES ('tarn', 'public', 'another', '"
              + copy
              + "', NULL, 'TABLE')");
    }
    assertThat(warehouse.value("SELECT kind FROM sys.tables WHERE name = 'another'"))
        .isEqualTo("foreign");

    warehouse.run("CREATE TABLE fleeting (id INT PRIMARY KEY); INSERT INTO kept VALUES (2)");
    DROP_AFTER_LISTING.set(true);
    warehouse.run("CHECKPOINT");
    assertThat(
            warehouse.value(
                "SELECT sum(record_count)::INT FROM sys.files WHERE table_name = 'kept'"))
        .isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({
    "a%b%c, abbc, true",
    "a%b%c, acb, false",
    "ab*ba, aba, false",
    "*, x, true",
    "x| A*, abc, true",
    "a, ab, false",
    "public.a*, ab, true"
  })
  void patternsMatchWholeNames(String pattern, String name, boolean matches) {
    assertThat(new NamePattern(pattern).matches(TableName.of(name))).isEqualTo(matches);
  }

  @Test
  void aPatternWithManyWildcardsEnds() {
    assertThat(new NamePattern("%a".repeat(30) + "b").matches(TableName.of("a".repeat(60))))
        .isFalse();
  }

  private static Store droppingWhatItListed(Store store) {
    InvocationHandler calls =
        (proxy, method, arguments) -> {
          Object result = method.invoke(store, arguments);
          if (Set.of("tables", "ownTables").contains(method.getName())
              && DROP_AFTER_LISTING.getAndSet(false)) {
            store.drop(TableName.of("fleeting"));
          }
          return result;
        };
    return (Store)
        Proxy.newProxyInstance(Store.class.getClassLoader(), new Class<?>[] {Store.class}, calls);
  }
}
