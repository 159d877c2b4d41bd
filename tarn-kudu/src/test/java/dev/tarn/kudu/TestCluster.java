package dev.tarn.kudu;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tarn.core.change.ChangeBatchBuilder;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.store.Store;
import dev.tarn.engine.TestWarehouse;
import dev.tarn.kudulocal.LocalKudu;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kudu.client.KuduClient;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduScanner;
import org.apache.kudu.client.KuduSession;
import org.apache.kudu.client.RowResult;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** One real master and tablet server for all tests, emptied after each. */
final class TestCluster implements BeforeEachCallback, AfterEachCallback {
  private static LocalKudu servers;
  private static KuduClient client;

  static void assumeKuduRuns() {
    assumeTrue(LocalKudu.runsHere(), "Kudu's servers are published for Linux x86_64 alone");
  }

  static LocalKudu servers() {
    return servers;
  }

  /** A plain client, as another system would have. */
  static KuduClient client() {
    return client;
  }

  static Store around(Store embedded, Path folder) {
    return around(embedded, folder, Map.of());
  }

  static Store around(Store embedded, Path folder, Map<String, String> settings) {
    return KuduStore.around(
        embedded, folder, Settings.of(settings).with(Map.of("kudu.masters", servers.masters())));
  }

  static TestWarehouse warehouse(Path folder) {
    return new TestWarehouse(folder, embedded -> around(embedded, folder));
  }

  /** A table's rows as the plain client reads them, with {@code |} between the cells. */
  static List<String> rows(String table, String... columns) throws KuduException {
    KuduScanner.KuduScannerBuilder scan = client.newScannerBuilder(client.openTable(table));
    if (columns.length > 0) {
      scan.setProjectedColumnNames(List.of(columns));
    }
    List<String> rows = new ArrayList<>();
    for (RowResult row : scan.build()) {
      rows.add(
          IntStream.range(0, row.getSchema().getColumnCount())
              .mapToObj(i -> String.valueOf(row.getObject(i)))
              .collect(joining("|")));
    }
    return rows;
  }

  /** Upserts through the plain client. Columns past the given values are left alone. */
  static void upsert(String table, Object... values) throws KuduException {
    apply(client.openTable(table).newUpsert(), values);
  }

  static void delete(String table, Object... key) throws KuduException {
    apply(client.openTable(table).newDelete(), key);
  }

  private static void apply(org.apache.kudu.client.Operation operation, Object... values)
      throws KuduException {
    for (int i = 0; i < values.length; i++) {
      if (!ChangeBatchBuilder.ABSENT.equals(values[i])) {
        operation.getRow().addObject(i, values[i]);
      }
    }
    KuduSession session = client.newSession();
    assertThat(session.apply(operation).getRowError()).isNull();
    session.close();
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    assumeKuduRuns();
    if (servers == null) {
      servers = LocalKudu.start(1);
      client = servers.client();
    }
  }

  @Override
  public void afterEach(ExtensionContext context) throws KuduException {
    if (client != null) {
      for (String table : client.getTablesList().getTablesList()) {
        client.deleteTable(table);
      }
    }
  }
}
