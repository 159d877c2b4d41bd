package dev.tarn.live.database;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.TarnException;
import dev.tarn.ingest.source.LiveContext;
import dev.tarn.live.database.Database.Purpose;
import dev.tarn.live.url.SourceUrl;
import dev.tarn.live.url.Tls;
import java.nio.file.Path;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/** MySQL and MariaDB, through the binary log. Nothing is kept on the server. */
public final class Mysql implements Database {
  private static final int PORT = 3306;
  private static final String SHAPE =
      """
      SELECT c.column_name, c.column_type, coalesce(k.ordinal_position, 0),
        (SELECT count(*) FROM information_schema.statistics s
          WHERE s.table_schema = c.table_schema AND s.table_name = c.table_name AND non_unique = 0)
      FROM information_schema.columns c LEFT JOIN information_schema.key_column_usage k
        ON k.table_schema = c.table_schema AND k.table_name = c.table_name
          AND k.column_name = c.column_name AND k.constraint_name = 'PRIMARY'
      WHERE c.table_schema = ? AND c.table_name = ? ORDER BY c.ordinal_position
      """;

  private final SourceUrl url;
  private final LiveContext context;
  private final Map<String, String> credentials = new HashMap<>();
  private final Tls tls;
  private final Optional<Path> trustStore;
  private final Jdbc jdbc;
  private boolean mariadb;
  private boolean oldStatusStatement;

  public Mysql(SourceUrl url, LiveContext context) {
    this.url = url;
    this.context = context;
    credentials.put("user", url.user().isEmpty() ? System.getProperty("user.name") : url.user());
    credentials.put(
        "password",
        url.password().isEmpty() ? context.variable("MYSQL_PWD").orElse("") : url.password());
    credentials.put("connectTimeout", Long.toString(context.options().adminTimeout().toMillis()));
    credentials.putAll(Tls.otherSettings(url));
    this.tls = Tls.of(url);
    this.trustStore = tls.writeStore();
    Map<String, String> settings = new HashMap<>(credentials);
    boolean mariadbDriver = url.scheme().equals("mariadb");
    if (tls.mode() != Tls.Mode.DEFAULT) {
      settings.put("sslMode", mariadbDriver ? mariadbMode() : mysqlMode());
    }
    trustStore.ifPresent(
        store ->
            settings.putAll(
                mariadbDriver
                    ? Map.of(
                        "trustStore", store.toString(), "trustStorePassword", Tls.STORE_PASSWORD)
                    : Map.of(
                        "trustCertificateKeyStoreUrl",
                        store.toUri().toString(),
                        "trustCertificateKeyStorePassword",
                        Tls.STORE_PASSWORD)));
    String address = "jdbc:" + url.scheme() + "://" + url.host() + ":" + url.port(PORT) + "/";
    this.jdbc = new Jdbc(url, driver(url), address, settings, context.options().adminTimeout());
  }

  private String mysqlMode() {
    return switch (tls.mode()) {
      case DEFAULT -> "preferred";
      case DISABLE -> "disabled";
      case REQUIRE -> "required";
      case VERIFY_CA -> "verify_ca";
      case VERIFY_FULL -> "verify_identity";
    };
  }

  private String mariadbMode() {
    return switch (tls.mode()) {
      case DEFAULT, DISABLE -> "disable";
      case REQUIRE -> "trust";
      case VERIFY_CA -> "verify-ca";
      case VERIFY_FULL -> "verify-full";
    };
  }

  @Override
  public String connector() {
    return mariadb ? "mariadb" : "mysql";
  }

  @Override
  public Optional<Shape> shape(String table) throws ConnectionLost {
    return Shape.of(
        jdbc.run(SHAPE, url.path(), table.substring(url.path().length() + 1)), ColumnTypes::mysql);
  }

  private static Driver driver(SourceUrl url) {
    try {
      return url.scheme().equals("mariadb")
          ? new org.mariadb.jdbc.Driver()
          : new com.mysql.cj.jdbc.Driver();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public Map<String, Columns> tables() throws ConnectionLost {
    checkServer();
    Map<String, Columns> tables = new TreeMap<>();
    for (List<String> row :
        jdbc.run(
            "SELECT c.table_name, concat(c.column_name, ' ', if(c.data_type = 'varchar', 'varchar', c.column_type)), c.is_nullable = 'NO' OR c.extra <> '' OR coalesce(c.column_default, 'NULL') <> 'NULL'"
                + " FROM information_schema.columns c JOIN information_schema.tables t USING (table_schema, table_name)"
                + " WHERE c.table_schema = ? AND t.table_type = 'BASE TABLE'",
            url.path())) {
      if (context.options().include().matches(url.path(), row.get(0))) {
        tables
            .computeIfAbsent(url.path() + "." + row.get(0), table -> Columns.none())
            .add(row.get(1), row.get(2).equals("1"));
      }
    }
    warnOfCascades(tables.keySet());
    return tables;
  }

  @Override
  public Map<String, String> prepare(
      Purpose purpose, String name, Path folder, Set<String> tables, Set<String> selected) {
    AntlrNotice.silence();
    Map<String, String> settings = Jdbc.connectorSettings(url, url.port(PORT), credentials);
    settings.put(
        "connector.class",
        mariadb
            ? "io.debezium.connector.mariadb.MariaDbConnector"
            : "io.debezium.connector.mysql.MySqlConnector");
    // The server drops a replica when another one connects with its number.
    settings.put(
        "database.server.id",
        Integer.toString(ThreadLocalRandom.current().nextInt(1 << 24, Integer.MAX_VALUE)));
    settings.put("database.include.list", Database.patterns(List.of(url.path())));
    settings.put("table.include.list", Database.patterns(selected));
    settings.put("include.schema.changes", "false");
    settings.put("bigint.unsigned.handling.mode", "precise");
    settings.put("enable.time.adjuster", "false");
    settings.put("schema.history.internal.store.only.captured.databases.ddl", "true");
    // Heartbeats carry the place in the log, and the server's own come at 0.8 of this interval.
    settings.put("heartbeat.interval.ms", "100");
    settings.put("connect.keep.alive", "false");
    settings.put("connect.keep.alive.interval.ms", "500");
    settings.put("database.ssl.mode", mariadb ? mariadbMode() : mysqlMode());
    trustStore.ifPresent(
        store -> {
          settings.put("database.ssl.truststore", store.toString());
          settings.put("database.ssl.truststore.password", Tls.STORE_PASSWORD);
        });
    settings.putAll(SchemaHistory.settings(purpose, folder));
    return settings;
  }

  @Override
  public String now() throws ConnectionLost {
    List<String> status =
        jdbc.run(oldStatusStatement ? "SHOW MASTER STATUS" : "SHOW BINARY LOG STATUS").get(0);
    return coordinate(status.get(0), Long.parseLong(status.get(1)));
  }

  @Override
  public String coordinate(Map<String, ?> offset) {
    return coordinate(
        String.valueOf(offset.get("file")),
        ((Number) requireNonNull(offset.get("pos"))).longValue());
  }

  @Override
  public String coordinateOfChange(SourceRecord change) {
    Struct source = ((Struct) change.value()).getStruct("source");
    // One past its start, so that a change at the very place where a snapshot ended comes after it.
    return coordinate(source.getString("file"), source.getInt64("pos") + 1);
  }

  /**
   * Goes back to the start of the transaction, so that its changes are numbered alike each time.
   */
  @Override
  public Optional<Map<String, ?>> offsetAfter(SourceRecord record) {
    return Optional.of(offsetAfterSnapshot(record.sourceOffset()));
  }

  @Override
  public Map<String, ?> offsetAfterSnapshot(Map<String, ?> offset) {
    Map<String, ?> start = new TreeMap<>(offset);
    start.keySet().removeAll(Set.of("event", "row", "snapshot", "snapshot_completed"));
    start.values().removeIf(Objects::isNull);
    return start;
  }

  @Override
  public void close() {
    jdbc.close();
    trustStore.ifPresent(Tls::removeStore);
  }

  private static String coordinate(String file, long position) {
    return String.format(
        Locale.ROOT,
        "%010d-%016x",
        Long.parseLong(file.substring(file.lastIndexOf('.') + 1)),
        position);
  }

  private void checkServer() throws ConnectionLost {
    List<String> server =
        jdbc.run(
                "SELECT version(), @@log_bin + 0, @@global.binlog_format, @@global.binlog_row_image")
            .get(0);
    mariadb = server.get(0).contains("MariaDB");
    oldStatusStatement = mariadb || server.get(0).matches("(5|8\\.[01])\\..*");
    if (server.get(1).equals("0")) {
      throw refusal(
          "its binary log is off: start the server with --log-bin --server-id=1 --binlog-format=ROW");
    }
    if (!server.get(2).equalsIgnoreCase("ROW")) {
      throw refusal(
          "its binlog_format is "
              + server.get(2)
              + ": run SET GLOBAL binlog_format = 'ROW', and reconnect its clients");
    }
    if (!server.get(3).equalsIgnoreCase("FULL")) {
      throw refusal(
          "its binlog_row_image is "
              + server.get(3)
              + ": run SET GLOBAL binlog_row_image = 'FULL', and reconnect its clients");
    }
    String grants = jdbc.run("SHOW GRANTS").stream().map(row -> row.get(0)).collect(joining("\n"));
    // A role's rights do not show here, so a user who has one is left to try.
    if (!Pattern.compile(
            "ALL PRIVILEGES ON \\*\\.\\*|REPLICATION (SLAVE|REPLICA)|GRANT `[^\n]* TO ")
        .matcher(grants)
        .find()) {
      throw refusal(
          "the user may not replicate: run GRANT SELECT, RELOAD, SHOW DATABASES, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO "
              + credentials.get("user"));
    }
  }

  private void warnOfCascades(Set<String> tables) throws ConnectionLost {
    for (List<String> row :
        jdbc.run(
            "SELECT table_name FROM information_schema.referential_constraints WHERE constraint_schema = ?"
                + " AND (delete_rule IN ('CASCADE', 'SET NULL') OR update_rule IN ('CASCADE', 'SET NULL'))",
            url.path())) {
      if (tables.contains(url.path() + "." + row.get(0))) {
        context
            .notices()
            .say(
                "A foreign key can change rows of "
                    + row.get(0)
                    + ", and the binary log may not show it; --snapshot "
                    + row.get(0)
                    + " reads the table again.");
      }
    }
  }

  private TarnException refusal(String reason) {
    return Database.refusal(url, reason);
  }
}
