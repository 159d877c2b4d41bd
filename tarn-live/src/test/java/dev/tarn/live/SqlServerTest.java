package dev.tarn.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.option.Option;
import dev.tarn.ingest.option.OptionValues;
import dev.tarn.ingest.record.Notices;
import dev.tarn.ingest.source.LiveContext;
import dev.tarn.live.database.ConnectionLost;
import dev.tarn.live.database.Database;
import dev.tarn.live.database.SqlServer;
import dev.tarn.live.url.SourceUrl;
import dev.tarn.servers.ServerProcess;
import io.debezium.config.Configuration;
import io.debezium.connector.sqlserver.SqlServerConnectorConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** All that can be shown of SQL Server's source without a server. */
class SqlServerTest {
  @TempDir Path folder;

  private SqlServer server(String url) {
    IngestOptions options =
        IngestOptions.from(new OptionValues().set(Option.ADMIN_OPERATION_TIMEOUT, "1000"));
    return new SqlServer(
        SourceUrl.parse(url),
        new LiveContext(List::of, folder, options, Notices.silent(), name -> Optional.empty()));
  }

  @Test
  void theConnectorTakesTheSettings() {
    try (SqlServer server = server("sqlserver://app:hunter2@127.0.0.1:1/shop?sslmode=require")) {
      Set<String> tables = Set.of("dbo.items");
      Configuration settings =
          Configuration.from(
                  server.prepare(Database.Purpose.STREAM, "tarn_1", folder, tables, tables))
              .edit()
              .with("topic.prefix", "tarn")
              .build();
      List<String> problems = new ArrayList<>();

      settings.validateAndRecord(SqlServerConnectorConfig.ALL_FIELDS, problems::add);

      assertThat(problems).isEmpty();
      assertThat(new SqlServerConnectorConfig(settings).getJdbcConfig().asMap())
          .containsEntry("trustServerCertificate", "true")
          .containsEntry("password", "hunter2");
    }
  }

  @Test
  void aSnapshotsPlaceComesAfterEveryChangeOfItsTransaction() {
    try (SqlServer server = server("sqlserver://app@127.0.0.1:1/shop")) {
      String commit = "0000002a:000001f0:0003";
      List<String> places =
          List.of(
              server.coordinate(
                  Map.of("commit_lsn", commit, "change_lsn", "0000002a:000001f0:0002")),
              server.coordinate(Map.of("commit_lsn", commit, "change_lsn", "NULL")),
              server.coordinate(
                  Map.of("commit_lsn", "0000002a:000001f1:0001", "change_lsn", commit)));

      assertThat(places).isSorted().doesNotHaveDuplicates();
    }
  }

  @Test
  void aServerThatIsAwayIsWorthAnotherTry() throws IOException {
    try (SqlServer server =
        server("sqlserver://app:hunter2@127.0.0.1:" + ServerProcess.freePort() + "/shop")) {
      assertThatThrownBy(server::tables)
          .isInstanceOf(ConnectionLost.class)
          .hasMessageContaining("Connection refused")
          .hasMessageNotContaining("hunter2");
    }
  }
}
