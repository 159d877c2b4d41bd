package dev.tarn.server.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.TableName;
import dev.tarn.server.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Iceberg's own client and reader, on a running server. */
class RestCatalogTest {
  private static final Map<String, String> OAUTH = Map.of("credential", "spark:a secret & more");

  @TempDir static Path folder;
  private static TestServer tarn;

  @BeforeAll
  static void start() {
    tarn = new TestServer(folder, Map.of());
    tarn.sql("CREATE USER spark PASSWORD 'a secret & more' ROLE reader");
  }

  @AfterAll
  static void stop() {
    tarn.close();
  }

  @Test
  void aReaderSeesEveryCommitBeforeItsLoadThoughTheyWereInTheLog() throws IOException {
    tarn.sql(
        "CREATE TABLE t (id INT PRIMARY KEY, s STRING); INSERT INTO t VALUES (1, 'a'), (2, 'b')");
    try (RESTCatalog catalog = connect(OAUTH)) {
      Table table = catalog.loadTable(TableIdentifier.of("public", "t"));
      assertThat(rows(table)).containsExactlyInAnyOrder("1a", "2b");
      tarn.sql("DELETE FROM t WHERE id = 1; UPSERT INTO t VALUES (2, 'c'), (3, 'd')");
      assertThat(rows(table)).containsExactlyInAnyOrder("1a", "2b");
      table.refresh();
      assertThat(rows(table)).containsExactlyInAnyOrder("2c", "3d");
    }
  }

  @Test
  void aBusyTableIsServedAsOfItsLastSnapshot() throws IOException {
    tarn.sql(
        "CREATE TABLE busy (id INT, s STRING); INSERT INTO busy VALUES (1, 'a'); CHECKPOINT busy");
    tarn.sql("INSERT INTO busy VALUES (2, 'b')");
    try (RESTCatalog catalog = connect(OAUTH);
        TableWriter held =
            tarn.server.engine().store().table(TableName.of("busy")).get().writer()) {
      assertThat(rows(catalog.loadTable(TableIdentifier.of("public", "busy"))))
          .containsExactly("1a");
    }
  }

  @Test
  void listsSchemasAndTablesButNoViews() throws IOException {
    tarn.sql(
        """
        CREATE SCHEMA shop; CREATE TABLE shop."odd name+é" (id INT, s STRING);
        CREATE ANALYTICAL VIEW shop.v AS SELECT count(*) AS n FROM shop."odd name+é";""");
    Map<String, String> basic =
        Map.of(
            "rest.auth.type", "basic",
            "rest.auth.basic.username", "spark",
            "rest.auth.basic.password", "a secret & more");
    try (RESTCatalog catalog = connect(basic)) {
      Namespace shop = Namespace.of("shop");
      TableIdentifier odd = TableIdentifier.of(shop, "odd name+é");
      assertThat(catalog.listNamespaces()).containsExactly(Namespace.of("public"), shop);
      assertThat(catalog.listNamespaces(shop)).isEmpty();
      assertThat(catalog.loadNamespaceMetadata(shop)).isEmpty();
      assertThat(catalog.namespaceExists(Namespace.of("shop", "deeper"))).isFalse();
      assertThat(catalog.listTables(shop)).containsExactly(odd);
      assertThat(catalog.tableExists(odd)).isTrue();
      assertThat(rows(catalog.loadTable(odd))).isEmpty();
      assertThat(catalog.tableExists(TableIdentifier.of(shop, "v"))).isFalse();
      assertThatThrownBy(() -> catalog.loadTable(TableIdentifier.of(shop, "v")))
          .isInstanceOf(NoSuchTableException.class)
          .hasMessageContaining("through SQL");
      assertThatThrownBy(() -> catalog.listTables(Namespace.of("none")))
          .isInstanceOf(NoSuchNamespaceException.class)
          .hasMessageContaining("none");
    }
  }

  @Test
  void changesNothingAndNeedsAnAccount() throws IOException {
    tarn.sql("CREATE TABLE kept (id INT)");
    try (RESTCatalog catalog = connect(OAUTH)) {
      assertThatThrownBy(() -> catalog.dropTable(TableIdentifier.of("public", "kept")))
          .isInstanceOf(UnsupportedOperationException.class)
          .hasMessageContaining("DELETE");
    }
    assertThat(
            TestServer.send(tarn.request("/iceberg/v1/namespaces/public/tables/kept").DELETE())
                .text())
        .contains("read-only", "\"code\":403");
    assertThatThrownBy(() -> connect(Map.of("credential", "spark:wrong")))
        .isInstanceOf(NotAuthorizedException.class)
        .hasMessageContaining("password is wrong");
    assertThatThrownBy(() -> connect(Map.of()))
        .isInstanceOf(NotAuthorizedException.class)
        .hasMessageContaining("needs a user");
  }

  private static RESTCatalog connect(Map<String, String> credentials) {
    Map<String, String> properties = new HashMap<>(credentials);
    properties.put("uri", tarn.server.url() + "/iceberg");
    RESTCatalog catalog = new RESTCatalog();
    catalog.setConf(new Configuration(false));
    catalog.initialize("tarn", properties);
    return catalog;
  }

  private static List<String> rows(Table table) throws IOException {
    List<String> rows = new ArrayList<>();
    try (CloseableIterable<Record> records = IcebergGenerics.read(table).build()) {
      records.forEach(record -> rows.add(record.getField("id") + "" + record.getField("s")));
    }
    return rows;
  }
}
