package dev.tarn.lake.catalog;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.table.Names;
import dev.tarn.lake.io.StoredFormat;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * A catalog in PostgreSQL. The two {@code iceberg_*} tables are those of Iceberg's JDBC catalog,
 * and are used as they are found. Tarn's own lie in a schema for each catalog name.
 */
final class PostgresDatabase implements CatalogDatabase {
  private static final int FORMAT = 1;
  private static final String NAME_KEY = "catalog.name";

  private static final String ICEBERG_TABLES =
      """
      CREATE TABLE iceberg_tables (
        catalog_name VARCHAR(255) NOT NULL, table_namespace VARCHAR(255) NOT NULL,
        table_name VARCHAR(255) NOT NULL, metadata_location VARCHAR(1000),
        previous_metadata_location VARCHAR(1000), iceberg_type VARCHAR(5),
        PRIMARY KEY (catalog_name, table_namespace, table_name))
      """;
  private static final String ICEBERG_NAMESPACES =
      """
      CREATE TABLE iceberg_namespace_properties (
        catalog_name VARCHAR(255) NOT NULL, namespace VARCHAR(255) NOT NULL,
        property_key VARCHAR(255), property_value VARCHAR(1000),
        PRIMARY KEY (catalog_name, namespace, property_key))
      """;
  private static final String LOG_TABLES =
      """
      CREATE TABLE errors (
        table_name TEXT, source TEXT, position TEXT, line BIGINT, code TEXT, message TEXT,
        record TEXT, at BIGINT, rowid BIGSERIAL PRIMARY KEY);
      CREATE INDEX ON errors USING hash (position);
      CREATE TABLE queries (
        id BIGSERIAL PRIMARY KEY, started_at BIGINT, sql TEXT, schema TEXT,
        elapsed_ms DOUBLE PRECISION, row_count BIGINT, views TEXT, error_code TEXT);
      CREATE TABLE catalog_format (format INTEGER);
      """;

  // A digest needs no trigger on the tables that other engines own.
  private static final String VERSION =
      """
      SELECT coalesce(sum(hashtextextended(item, 0) >> 24), 0) FROM (
        SELECT table_namespace || '.' || table_name || split_part(metadata_location, '/metadata/', 1)
          FROM iceberg_tables WHERE catalog_name = ?
        UNION ALL SELECT namespace FROM iceberg_namespace_properties WHERE catalog_name = ?
        UNION ALL SELECT plain_views::text FROM plain_views) AS items (item)
      """;

  private final String uri;
  private final String name;
  private final String schema;
  private final Properties properties = new Properties();

  PostgresDatabase(Settings settings) {
    this.uri = settings.get(CatalogKind.URI_KEY).orElseThrow();
    this.name = settings.get(NAME_KEY).orElse("tarn");
    if (!name.matches("[\\w.-]{1,50}")) {
      throw settings.invalid(NAME_KEY, "up to 50 letters, digits, dots, hyphens and underscores");
    }
    this.schema = Names.quote("tarn_catalog_" + name);
    properties.putAll(
        Map.of("ApplicationName", "tarn", "socketTimeout", "120", "tcpKeepAlive", "true"));
    settings
        .under("catalog")
        .forEach((key, value) -> properties.put(key.replaceFirst("^jdbc\\.", ""), value));
  }

  @Override
  public String catalogName() {
    return name;
  }

  @Override
  public boolean isShared() {
    return true;
  }

  @Override
  public void create() {
    try (Connection connection = open();
        Statement statement = connection.createStatement()) {
      if (exists(statement, schema + ".catalog_format")) {
        return;
      }
      connection.setAutoCommit(false);
      statement.execute("SELECT pg_advisory_xact_lock(hashtextextended('tarn: create', 0))");
      // Looking a name up in a cache would miss what was committed while this waited.
      if (!holds(
          statement,
          "SELECT count(*) > 0 FROM pg_namespace WHERE nspname = 'tarn_catalog_" + name + "'")) {
        createTables(statement);
      }
      connection.commit();
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  private void createTables(Statement statement) throws SQLException {
    if (!exists(statement, "iceberg_tables")) {
      statement.execute(ICEBERG_TABLES);
    }
    if (!exists(statement, "iceberg_namespace_properties")) {
      statement.execute(ICEBERG_NAMESPACES);
    }
    statement.execute(
        "INSERT INTO iceberg_namespace_properties VALUES ('"
            + name
            + "', 'public', 'exists', 'true') ON CONFLICT DO NOTHING");
    statement.execute("CREATE SCHEMA " + schema + "; SET LOCAL search_path = " + schema);
    statement.execute(SqlCatalog.OWN_TABLES + LOG_TABLES);
    statement.execute("INSERT INTO catalog_format VALUES (" + FORMAT + ")");
  }

  private static boolean exists(Statement statement, String table) throws SQLException {
    return holds(statement, "SELECT to_regclass('" + table + "') IS NOT NULL");
  }

  private static boolean holds(Statement statement, String query) throws SQLException {
    try (ResultSet result = statement.executeQuery(query)) {
      return result.next() && result.getBoolean(1);
    }
  }

  @Override
  public void checkFormat(Database database) {
    StoredFormat.check(
        "The catalog " + CatalogKind.withoutSecrets(uri),
        database.number("SELECT format FROM catalog_format"),
        FORMAT);
  }

  @Override
  public long version(Database database) {
    return database.number(VERSION, name, name);
  }

  @Override
  public boolean hasColumn(Database database, String table, String column) {
    return database.number(
            "SELECT count(*) FROM pg_attribute WHERE attrelid = to_regclass(?) AND attname::text = ?",
            table,
            column)
        > 0;
  }

  @Override
  public Connection connect(boolean durable) throws SQLException {
    Connection connection = open();
    try (Statement statement = connection.createStatement()) {
      // The time limit frees the locks of a machine that has gone silent amid a transaction.
      statement.execute(
          "SELECT set_config('search_path', '"
              + schema
              + ", ' || current_setting('search_path'), false);"
              + " SET idle_in_transaction_session_timeout = '30s';"
              + " SET default_transaction_isolation = 'read committed';"
              + " SELECT set_config('synchronous_commit', 'on', false)"
              + " WHERE current_setting('synchronous_commit') = 'off'");
      return connection;
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  // DriverManager would start every driver on the class path.
  private Connection open() throws SQLException {
    Connection connection = new org.postgresql.Driver().connect(uri, properties);
    if (connection == null) {
      throw new SQLException("the driver does not understand the URI");
    }
    return connection;
  }

  @Override
  public void begin(Database database, String scope) {
    database.update("BEGIN");
    database.query(
        "SELECT pg_advisory_xact_lock(hashtextextended(?, 0))", row -> true, schema + scope);
  }

  // PostgreSQL's text has no place for the character 0.
  @Override
  public @Nullable Object storable(@Nullable Object value) {
    return value instanceof String text ? text.replace('\0', '\ufffd') : value;
  }

  @Override
  public TarnException failure(SQLException cause) {
    String shown = CatalogKind.withoutSecrets(uri);
    return new TarnException(
        ErrorCode.STORE_UNAVAILABLE,
        cause,
        "Cannot use the catalog %s (%s): check the catalog settings, the server and the network",
        shown,
        String.valueOf(cause.getMessage()).replace(uri, shown));
  }
}
