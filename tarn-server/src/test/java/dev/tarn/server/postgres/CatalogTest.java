package dev.tarn.server.postgres;

import static dev.tarn.server.postgres.WireServer.rows;
import static dev.tarn.server.postgres.WireServer.run;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** pgjdbc's metadata, and queries with the constructs that Grafana's and Metabase's use. */
class CatalogTest {
  private static final String ON_SEARCH_PATH =
      """
      quote_ident(table_schema) IN (
        SELECT CASE WHEN trim(path[n]) = '"$user"' THEN user ELSE trim(path[n]) END
        FROM generate_series(array_lower(string_to_array(current_setting('search_path'), ','), 1),
                             array_upper(string_to_array(current_setting('search_path'), ','), 1)) AS n,
             string_to_array(current_setting('search_path'), ',') path)
      """;

  @TempDir static Path folder;
  private static WireServer server;
  private static Connection connection;
  private static DatabaseMetaData metadata;

  @BeforeAll
  static void start() throws SQLException {
    server = new WireServer(folder);
    connection = server.connect();
    metadata = connection.getMetaData();
    run(
        connection,
        """
        CREATE TABLE orders (id BIGINT, region STRING, amount DECIMAL(12,2) NOT NULL DEFAULT 0, tags STRING[],
          "order" TIMESTAMPTZ, PRIMARY KEY (region, id));
        INSERT INTO orders (id, region) VALUES (1, 'north');
        CREATE SCHEMA shop;
        CREATE TABLE shop.visits (page STRING);
        CREATE VIEW big AS SELECT id FROM orders WHERE amount > 100;
        CREATE ANALYTICAL VIEW totals AS SELECT region, sum(amount) AS total FROM orders GROUP BY region;
        CREATE USER viewer PASSWORD 'v'
        """);
  }

  @AfterAll
  static void stop() throws SQLException {
    connection.close();
    server.close();
  }

  @Test
  void theDriverListsTablesAndColumns() throws SQLException {
    assertThat(rows(metadata.getCatalogs())).containsExactly("tarn");
    assertThat(rows(metadata.getSchemas(), "TABLE_SCHEM")).contains("public", "shop", "sys");
    assertThat(
            rows(
                metadata.getTables(null, "public", "%", new String[] {"TABLE", "VIEW"}),
                "TABLE_NAME",
                "TABLE_TYPE"))
        .containsExactly("orders|TABLE", "big|VIEW", "totals|VIEW");
    assertThat(
            rows(
                metadata.getColumns(null, "public", "orders", "%"),
                "COLUMN_NAME",
                "TYPE_NAME",
                "DECIMAL_DIGITS",
                "IS_NULLABLE",
                "COLUMN_DEF"))
        .containsExactly(
            "id|int8|0|NO|null",
            "region|text|0|NO|null",
            "amount|numeric|2|NO|0.00",
            "tags|_text|0|YES|null",
            "order|timestamptz|6|YES|null");
  }

  @Test
  void theDriverListsKeys() throws SQLException {
    assertThat(
            rows(
                metadata.getPrimaryKeys(null, "public", "orders"),
                "COLUMN_NAME",
                "KEY_SEQ",
                "PK_NAME"))
        .containsExactly("region|1|orders_pkey", "id|2|orders_pkey");
    assertThat(
            rows(
                metadata.getIndexInfo(null, "public", "orders", false, true),
                "COLUMN_NAME",
                "ASC_OR_DESC"))
        .containsExactly("region|A", "id|A");
    assertThat(
            rows(metadata.getBestRowIdentifier(null, "public", "orders", 0, true), "COLUMN_NAME"))
        .containsExactly("id", "region");
  }

  @Test
  void theDriverFindsNoneOfWhatTarnLacks() throws SQLException {
    assertThat(rows(metadata.getImportedKeys(null, "public", "orders"))).isEmpty();
    assertThat(rows(metadata.getExportedKeys(null, "public", "orders"))).isEmpty();
    assertThat(rows(metadata.getProcedures(null, null, "%"))).isEmpty();
    assertThat(rows(metadata.getProcedureColumns(null, null, "%", "%"))).isEmpty();
    assertThat(rows(metadata.getFunctions(null, "public", "%"))).isEmpty();
    assertThat(rows(metadata.getUDTs(null, null, "%", null))).isEmpty();
  }

  @Test
  void theDriverDescribesTheServer() throws SQLException {
    assertThat(rows(metadata.getTypeInfo(), "TYPE_NAME"))
        .contains("int4", "numeric", "timestamptz");
    assertThat(rows(metadata.getTablePrivileges(null, "public", "orders"), "PRIVILEGE"))
        .contains("SELECT");
    assertThat(rows(metadata.getColumnPrivileges(null, "public", "orders", "id"), "PRIVILEGE"))
        .contains("SELECT");
    assertThat(metadata.getMaxTableNameLength()).isEqualTo(63);
    assertThat(metadata.getMaxColumnsInIndex()).isEqualTo(32);
    assertThat(metadata.getSQLKeywords()).contains("limit");
    assertThat(metadata.getDefaultTransactionIsolation())
        .isEqualTo(Connection.TRANSACTION_READ_COMMITTED);
  }

  @Test
  void aQueryBuilderFindsTablesOnTheSearchPath() throws SQLException {
    assertThat(run(connection, "SELECT current_setting('server_version_num')::int / 100"))
        .containsExactly("1500");
    assertThat(run(connection, "SELECT extversion FROM pg_extension WHERE extname = 'timescaledb'"))
        .isEmpty();
    assertThat(
            run(
                connection,
                "SELECT CASE WHEN "
                    + ON_SEARCH_PATH
                    + " THEN quote_ident(table_name) ELSE quote_ident(table_schema) || '.'"
                    + " || quote_ident(table_name) END AS \"table\" FROM information_schema.tables WHERE table_type ="
                    + " 'BASE TABLE' ORDER BY CASE WHEN "
                    + ON_SEARCH_PATH
                    + " THEN 0 ELSE 1 END, 1"))
        .containsExactly("orders", "shop.visits");
    assertThat(
            run(
                connection,
                "SELECT quote_ident(column_name) AS \"column\", data_type AS \"type\" FROM information_schema.columns"
                    + " WHERE CASE WHEN array_length(parse_ident('orders'), 1) = 2 THEN quote_ident(table_name) ="
                    + " (parse_ident('orders'))[2] ELSE quote_ident(table_name) = 'orders' AND "
                    + ON_SEARCH_PATH
                    + " END"))
        .contains("id|bigint", "\"order\"|timestamp with time zone");
  }

  @Test
  void aSyncFindsTablesFieldsAndRights() throws SQLException {
    assertThat(
            run(
                connection,
                """
                SELECT "c"."relname", "d"."description", NULLIF("s"."n_live_tup", 0)
                FROM "pg_catalog"."pg_class" AS "c" JOIN "pg_catalog"."pg_namespace" AS "n" ON "c"."relnamespace" = "n"."oid"
                LEFT JOIN "pg_catalog"."pg_description" AS "d" ON "c"."oid" = "d"."objoid" AND "d"."classoid" = 'pg_class'::regclass
                LEFT JOIN "pg_stat_user_tables" AS "s" ON "n"."nspname" = "s"."schemaname" AND "c"."relname" = "s"."relname"
                WHERE "n"."nspname" !~ '^pg_' AND c.relkind in ('r', 'p') ORDER BY 1
                """))
        .containsExactly("orders|null|1", "visits|null|null");
    try (PreparedStatement fields =
        connection.prepareStatement(
            """
            SELECT c.column_name, FORMAT('%s', c.udt_name), k.column_name IS NOT NULL AS "pk?",
              COL_DESCRIPTION(CAST(CAST(FORMAT('%I.%I', CAST(c.table_schema AS TEXT), c.table_name) AS REGCLASS) AS OID), 1),
              c.is_identity <> 'NO' OR c.is_generated = 'ALWAYS'
            FROM information_schema.columns c LEFT JOIN (
              SELECT u.table_name, u.column_name FROM information_schema.table_constraints t
              JOIN information_schema.key_column_usage u USING (constraint_name) WHERE t.constraint_type = 'PRIMARY KEY'
            ) k USING (table_name, column_name)
            WHERE c.table_schema IN (?) AND c.table_name = 'orders' ORDER BY c.ordinal_position LIMIT 3
            """)) {
      fields.setString(1, "public");
      assertThat(rows(fields.executeQuery()))
          .containsExactly("id|int8|t|null|f", "region|text|t|null|f", "amount|numeric|f|null|f");
    }
    assertThat(
            run(
                connection,
                """
                SELECT a.attname FROM pg_constraint c JOIN pg_attribute a ON c.conrelid = a.attrelid
                WHERE c.contype = 'p'::char AND a.attnum = ANY(c.conkey) AND c.conrelid = 'public.orders'::regclass ORDER BY 1
                """))
        .containsExactly("id", "region");
    assertThat(
            run(
                connection,
                "SELECT typname FROM pg_type t WHERE t.oid IN (SELECT enumtypid FROM pg_enum e)"))
        .isEmpty();

    try (Connection viewer = server.connect("user=viewer", "password=v")) {
      run(
          viewer,
          "SET SESSION TIMEZONE TO 'Asia/Tokyo'; SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL READ UNCOMMITTED");
      assertThat(run(viewer, "show timezone;")).containsExactly("Asia/Tokyo");
      assertThat(
              run(
                  viewer,
                  """
                  with rights as (select NULL as role, t.name as table,
                    pg_catalog.has_any_column_privilege(current_user, '"' || t.name || '"', 'select') as select,
                    pg_catalog.has_table_privilege(current_user, t.name, 'delete') as delete
                  from (select tablename as name from pg_catalog.pg_tables union select matviewname from pg_catalog.pg_matviews) t
                  where pg_catalog.has_schema_privilege(current_user, 'public', 'usage')) select r.* from rights r order by 2
                  """))
          .containsExactly("null|orders|t|f", "null|visits|t|f");
    }
  }

  @Test
  void whatOnlyLooksLikeTheCatalogIsLeftAlone() throws SQLException {
    run(
        connection,
        "CREATE TABLE sys_like AS SELECT 'current_user' AS user, '{1}' AS version, 7 AS oid");
    assertThat(
            run(
                connection,
                "SELECT user, version, oid::TEXT, format('{}%', oid) FROM sys_like WHERE version = '{1}'"))
        .containsExactly("current_user|{1}|7|7%");
    run(connection, "DROP TABLE sys_like");
  }
}
