package dev.tarn.live.database;

import static java.util.Objects.requireNonNull;

import com.microsoft.sqlserver.jdbc.SQLServerDriver;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.ingest.source.LiveContext;
import dev.tarn.live.database.Database.Purpose;
import dev.tarn.live.url.SourceUrl;
import dev.tarn.live.url.Tls;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * SQL Server, through the change tables that its own capture job fills. Tarn changes nothing there.
 */
public final class SqlServer implements Database {
  private static final int PORT = 1433;

  // Each table, whether it has a key, and its newest capture instance.
  private static final String TABLES =
      """
      SELECT schema_name(t.schema_id), t.name, objectproperty(t.object_id, 'TableHasPrimaryKey'),
        (SELECT TOP 1 c.capture_instance FROM cdc.change_tables c
          WHERE c.source_object_id = t.object_id ORDER BY c.create_date DESC)
      FROM sys.tables t WHERE t.is_ms_shipped = 0 AND schema_name(t.schema_id) <> 'cdc'
      """;
  // Each column, whether that instance captures it, and the rest as a Shape reads it.
  private static final String COLUMNS =
      """
      SELECT c.name, concat(type_name(c.system_type_id), '(', c.precision, ',', c.scale, ')'),
        coalesce((SELECT k.key_ordinal FROM sys.indexes i JOIN sys.index_columns k
            ON k.object_id = i.object_id AND k.index_id = i.index_id
          WHERE i.object_id = c.object_id AND i.is_primary_key = 1 AND k.column_id = c.column_id), 0),
        0, (SELECT count(*) FROM cdc.captured_columns p
          WHERE p.object_id = t.object_id AND p.column_id = c.column_id AND c.is_computed = 0)
      FROM cdc.change_tables t JOIN sys.columns c ON c.object_id = t.source_object_id
      WHERE t.capture_instance = ? ORDER BY c.column_id
      """;

  private final SourceUrl url;
  private final LiveContext context;
  private final Map<String, String> credentials = new HashMap<>();
  private final Map<String, String> driverSettings;
  private final Optional<Path> trustStore;
  private final Jdbc jdbc;
  private final Map<String, String> instances = new HashMap<>();
  private final Set<String> uncaptured = new TreeSet<>();

  public SqlServer(SourceUrl url, LiveContext context) {
    this.url = url;
    this.context = context;
    credentials.put("user", url.user());
    credentials.put(
        "password",
        url.password().isEmpty() ? context.variable("SQLCMDPASSWORD").orElse("") : url.password());
    Tls tls = Tls.of(url);
    this.trustStore = tls.writeStore();
    this.driverSettings = new HashMap<>();
    driverSettings.put("encrypt", Boolean.toString(tls.mode() != Tls.Mode.DISABLE));
    driverSettings.put("trustServerCertificate", Boolean.toString(tls.mode() == Tls.Mode.REQUIRE));
    trustStore.ifPresent(
        store ->
            driverSettings.putAll(
                Map.of("trustStore", store.toString(), "trustStorePassword", Tls.STORE_PASSWORD)));
    Duration timeout = context.options().adminTimeout();
    driverSettings.put("loginTimeout", Long.toString(Math.max(1, timeout.toSeconds())));
    driverSettings.putAll(Tls.otherSettings(url));
    Map<String, String> all = new HashMap<>(driverSettings);
    all.putAll(credentials);
    all.put("databaseName", url.path());
    String address = "jdbc:sqlserver://" + url.host() + ":" + url.port(PORT);
    this.jdbc = new Jdbc(url, new SQLServerDriver(), address, all, timeout);
  }

  @Override
  public String connector() {
    return "sqlserver";
  }

  @Override
  public Map<String, Columns> tables() throws ConnectionLost {
    checkServer();
    Map<String, Columns> tables = new TreeMap<>();
    instances.clear();
    uncaptured.clear();
    for (List<String> row : jdbc.run(TABLES)) {
      String table = row.get(0) + "." + row.get(1);
      if (context.options().include().matches(row.get(0), row.get(1)) && isFit(table, row)) {
        instances.put(table, row.get(3));
        tables.put(table, columns(table, row.get(3)));
      }
    }
    return tables;
  }

  @Override
  public Optional<Shape> shape(String table) throws ConnectionLost {
    return Shape.of(
        jdbc.run(COLUMNS, requireNonNull(instances.get(table))).stream()
            .filter(column -> column.get(4).equals("1"))
            .toList(),
        ColumnTypes::sqlServer);
  }

  @Override
  public Map<String, String> prepare(
      Purpose purpose, String name, Path folder, Set<String> tables, Set<String> selected) {
    Map<String, String> settings = Jdbc.connectorSettings(url, url.port(PORT), credentials);
    driverSettings.forEach((setting, value) -> settings.put("driver." + setting, value));
    settings.put("connector.class", "io.debezium.connector.sqlserver.SqlServerConnector");
    settings.put("database.names", url.path());
    settings.put("table.include.list", Database.patterns(selected));
    if (!uncaptured.isEmpty()) {
      settings.put("column.exclude.list", Database.patterns(uncaptured));
    }
    settings.put("include.schema.changes", "false");
    // The default would lock each table against writes while it is read.
    settings.put("snapshot.isolation.mode", "read_committed");
    settings.put("heartbeat.interval.ms", "100");
    settings.put("poll.interval.ms", "200");
    settings.putAll(SchemaHistory.settings(purpose, folder));
    return settings;
  }

  /** The last change that the capture job has copied. It runs a few seconds behind the commits. */
  @Override
  public String now() throws ConnectionLost {
    String latest = "";
    for (String instance : instances.values()) {
      for (List<String> row :
          jdbc.run(
              "SELECT TOP 1 convert(varchar(20), __$start_lsn, 2), convert(varchar(20), __$seqval, 2)"
                  + " FROM cdc.["
                  + instance.replace("]", "]]")
                  + "_CT] ORDER BY __$start_lsn DESC, __$seqval DESC")) {
        String last = Names.fold(row.get(0) + "-" + row.get(1));
        latest = last.compareTo(latest) > 0 ? last : latest;
      }
    }
    return latest;
  }

  @Override
  public boolean isSilentWhenIdle() {
    return true;
  }

  /** An offset without a change stands for its whole transaction. */
  @Override
  public String coordinate(Map<String, ?> offset) {
    String change = digits(offset.get("change_lsn"));
    return digits(offset.get("commit_lsn")) + "-" + (change.isEmpty() ? "~" : change);
  }

  /** A snapshot is not of one moment, and every table has a key, so every change is applied. */
  @Override
  public String coordinateOfChange(SourceRecord change) {
    return "";
  }

  @Override
  public Optional<Map<String, ?>> offsetAfter(SourceRecord record) {
    return digits(record.sourceOffset().get("commit_lsn")).isEmpty()
        ? Optional.empty()
        : Optional.of(offsetAfterSnapshot(record.sourceOffset()));
  }

  @Override
  public Map<String, ?> offsetAfterSnapshot(Map<String, ?> offset) {
    Map<String, ?> place = new TreeMap<>(offset);
    place.keySet().retainAll(Set.of("commit_lsn", "change_lsn", "event_serial_no", "command_id"));
    place.values().removeIf(Objects::isNull);
    return place;
  }

  @Override
  public void close() {
    jdbc.close();
    trustStore.ifPresent(Tls::removeStore);
  }

  private static String digits(@Nullable Object lsn) {
    return lsn == null || lsn.equals("NULL") ? "" : Names.fold(lsn.toString()).replace(":", "");
  }

  private void checkServer() throws ConnectionLost {
    List<String> database =
        jdbc.run("SELECT is_cdc_enabled + 0 FROM sys.databases WHERE database_id = db_id()").get(0);
    if (database.get(0).equals("0")) {
      throw Database.refusal(
          url, "change data capture is off: run EXEC sys.sp_cdc_enable_db in that database");
    }
    if (jdbc.run("SELECT count(*) FROM cdc.change_tables").get(0).get(0).equals("0")) {
      return;
    }
    if (jdbc.run("SELECT sys.fn_cdc_get_max_lsn()").get(0).get(0).isEmpty()) {
      throw Database.refusal(url, "its capture job has not run: start SQL Server Agent");
    }
  }

  private boolean isFit(String table, List<String> row) {
    if (row.get(3).isEmpty()) {
      context
          .notices()
          .say(
              "Leaving out "
                  + table
                  + ", whose changes are not captured. To include it, run EXEC sys.sp_cdc_enable_table N'"
                  + row.get(0).replace("'", "''")
                  + "', N'"
                  + row.get(1).replace("'", "''")
                  + "', @role_name = NULL.");
      return false;
    }
    if (row.get(2).equals("0")
        && context.options().primaryKey(new TableName(row.get(0), row.get(1))).isEmpty()) {
      context
          .notices()
          .say(
              "Leaving out "
                  + table
                  + ": without a key, the rows in both its snapshot and its log would come twice. To"
                  + " include it, add --primary-key "
                  + row.get(1)
                  + "=COLUMNS.");
      return false;
    }
    return true;
  }

  /**
   * A column joins a new capture instance long after it got its values, so each counts as filled.
   */
  private Columns columns(String table, String instance) throws ConnectionLost {
    Columns columns = Columns.none();
    for (List<String> column : jdbc.run(COLUMNS, instance)) {
      if (column.get(4).equals("1")) {
        columns.add(column.get(0) + " " + column.get(1), true);
      } else {
        uncaptured.add(table + "." + column.get(0));
        context
            .notices()
            .say(
                "Leaving out "
                    + table
                    + "."
                    + column.get(0)
                    + ", which "
                    + instance
                    + " does not capture.");
      }
    }
    return columns;
  }
}
