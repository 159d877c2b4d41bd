package dev.tarn.kudu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.error.Cancellation;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.TableName;
import dev.tarn.engine.TestWarehouse;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kudu.client.KuduException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(TestCluster.class)
class KuduStoreTest {
  private static final String CREATE = "CREATE TABLE t (k INT PRIMARY KEY) STORED AS KUDU ";

  @TempDir Path folder;

  /** A default method that is not passed on would silently lose what the embedded store does. */
  @Test
  void passesOnEveryMethodOfAStore() throws NoSuchMethodException {
    for (Method method : Store.class.getMethods()) {
      assertThat(
              KuduStore.class
                  .getMethod(method.getName(), method.getParameterTypes())
                  .getDeclaringClass())
          .as("%s", method)
          .isEqualTo(KuduStore.class);
    }
  }

  @Test
  void needsNoKuduClassUntilATableInKuduIsUsed() throws Exception {
    try (TestWarehouse warehouse = TestCluster.warehouse(folder)) {
      warehouse.run(CREATE);
    }
    URL classes = KuduStore.class.getProtectionDomain().getCodeSource().getLocation();
    try (URLClassLoader loader = new WithoutKuduClient(classes);
        TestWarehouse warehouse = new TestWarehouse(folder, embedded -> around(loader, embedded))) {
      warehouse.run(
          """
          CREATE TABLE lake (k INT PRIMARY KEY) AS VALUES (1);
          CREATE ANALYTICAL VIEW v AS SELECT count(*) FROM lake; REFRESH ALL ANALYTICAL VIEWS;
          SELECT count(*) FROM lake; SHOW TABLES; FROM sys.columns; DROP TABLE lake CASCADE
          """);
      assertThatThrownBy(() -> warehouse.run("FROM t")).hasStackTraceContaining("org/apache/kudu");
    }
  }

  @Test
  void withoutAClusterTheSameDdlRunsInTheEmbeddedStore() {
    try (TestWarehouse warehouse =
        new TestWarehouse(folder, embedded -> KuduStore.around(embedded, folder, Settings.NONE))) {
      warehouse.run(CREATE + "TBLPROPERTIES ('kudu.table_name' = 'impala::db.t')");
      assertThat(warehouse.notices()).singleElement().asString().contains("No Kudu cluster is set");
      assertThat(warehouse.value("INSERT INTO t VALUES (1); FROM t")).isEqualTo(1);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          TBLPROPERTIES ('kudu.num_tablet_replicas' = '3') | 'kudu.num_tablet_replicas' lower
          TBLPROPERTIES ('kudu.num_tablet_replicas' = 'x') | a positive whole number
          TBLPROPERTIES ('kudu.master_addresses' = 'a b')  | 'a b' is not the address
          TBLPROPERTIES ('kudu.table.nonsense' = '1')      | kudu.table.nonsense
          TBLPROPERTIES ('tarn.derived' = 'true')          | Tarn's own
          AS VALUES (1), (1)                               | Duplicate key
          """)
  void aTableThatCannotBeMadeLeavesNothingBehind(String clause, String message)
      throws KuduException {
    try (TestWarehouse warehouse = TestCluster.warehouse(folder)) {
      assertThatThrownBy(() -> warehouse.run(CREATE + clause)).hasMessageContaining(message);
      assertThat(TestCluster.client().getTablesList().getTablesList()).isEmpty();
      warehouse.run(CREATE);
    }
  }

  @Test
  void onlyTheTableThatTarnCreatedIsEverDeleted() throws KuduException {
    try (TestWarehouse first = TestCluster.warehouse(folder.resolve("first"));
        TestWarehouse second = TestCluster.warehouse(folder.resolve("second"))) {
      first.run(CREATE + "AS VALUES (1)");
      assertThatThrownBy(() -> second.run(CREATE))
          .hasMessageContaining("Kudu already has a table tarn::public.t");
      assertThat(TestCluster.rows("tarn::public.t")).containsExactly("1");

      TestCluster.client().deleteTable("tarn::public.t");
      second.run(CREATE + "AS VALUES (2)");
      first.run("DROP TABLE t");
      assertThat(TestCluster.rows("tarn::public.t")).containsExactly("2");

      second.run("ALTER TABLE t SET TBLPROPERTIES ('EXTERNAL' = 'TRUE'); DROP TABLE t");
      assertThat(TestCluster.rows("tarn::public.t")).containsExactly("2");
    }
  }

  @Test
  void aCancelEndsTheWaitForATablesWriter() {
    try (TestWarehouse warehouse = TestCluster.warehouse(folder)) {
      warehouse.run(CREATE);
      Table table = warehouse.engine().store().table(TableName.of("t")).orElseThrow();
      try (TableWriter holder = table.writer()) {
        assertThatThrownBy(() -> Cancellation.watch(() -> true, table::writer))
            .hasMessageContaining("cancelled");
      }
      table.writer().close();
    }
  }

  @Test
  void anExclusiveTableHasOnlyOneName() {
    try (TestWarehouse warehouse = TestCluster.warehouse(folder)) {
      warehouse.run(CREATE + "TBLPROPERTIES ('kudu.exclusive' = 'true')");
      assertThatThrownBy(
              () ->
                  warehouse.run(
                      "CREATE EXTERNAL TABLE twin STORED AS KUDU TBLPROPERTIES ('kudu.table_name' = 'tarn::public.t')"))
          .hasMessageContaining("is already t");
    }
  }

  @Test
  void aClientThatRequiresAuthenticationRefusesAnOpenCluster() {
    Map<String, String> secure =
        Map.of("kudu.require-authentication", "true", "kudu.encryption", "required");
    try (TestWarehouse warehouse =
        new TestWarehouse(folder, embedded -> TestCluster.around(embedded, folder, secure))) {
      assertThatThrownBy(() -> warehouse.run(CREATE))
          .isInstanceOfSatisfying(
              TarnException.class,
              e -> assertThat(e.code()).as("%s", e).isEqualTo(ErrorCode.AUTHENTICATION_FAILED));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "kudu.encryption, always, required-remote",
    "kudu.trusted-certificates, pom.xml, X.509",
    "kudu.principal, alice, kudu.keytab",
    "kudu.operation-timeout, 10, 500ms"
  })
  void aBadSettingNamesItsRemedy(String key, String value, String remedy) {
    try (TestWarehouse warehouse =
        new TestWarehouse(
            folder, embedded -> TestCluster.around(embedded, folder, Map.of(key, value)))) {
      assertThatThrownBy(() -> warehouse.run(CREATE)).hasMessageContainingAll(key, remedy);
    }
  }

  private Store around(ClassLoader loader, Store embedded) {
    try {
      return (Store)
          loader
              .loadClass(KuduStore.class.getName())
              .getMethod("around", Store.class, Path.class, Settings.class)
              .invoke(
                  null,
                  embedded,
                  folder,
                  Settings.of(Map.of("kudu.masters", TestCluster.servers().masters())));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.toString(), e);
    }
  }

  /** Loads this module again, where Kudu's client cannot be found. */
  private static final class WithoutKuduClient extends URLClassLoader {
    WithoutKuduClient(URL classes) {
      super(new URL[] {classes}, KuduStore.class.getClassLoader());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (name.startsWith("org.apache.kudu.")) {
        throw new ClassNotFoundException(name);
      }
      if (!name.startsWith("dev.tarn.kudu.")) {
        return super.loadClass(name, resolve);
      }
      Class<?> loaded = findLoadedClass(name);
      return loaded == null ? findClass(name) : loaded;
    }
  }
}
