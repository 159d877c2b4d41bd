package dev.tarn.embedded.jdbc;

import static dev.tarn.engine.context.Outcome.row;
import static java.util.stream.Collectors.joining;

import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.TypeNames;
import dev.tarn.engine.relation.SystemTables;
import dev.tarn.engine.statement.ObjectKind;
import dev.tarn.engine.system.Inventory;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link DatabaseMetaData}. Patterns ignore case, as names do. */
final class JdbcMetadata implements Facade.Part {
  static final String CATALOG = "tarn";

  private static final String TABLE = "TABLE_CAT TABLE_SCHEM TABLE_NAME ";
  private static final Pattern PATTERN_PART = Pattern.compile("\\\\?.", Pattern.DOTALL);

  private final JdbcConnection connection;
  private final String url;

  JdbcMetadata(JdbcConnection connection, String url) {
    this.connection = connection;
    this.url = url;
  }

  public Connection getConnection() {
    return connection.facade();
  }

  public String getURL() {
    return url;
  }

  public boolean supportsResultSetType(int type) {
    return type == ResultSet.TYPE_FORWARD_ONLY;
  }

  public boolean supportsResultSetConcurrency(int type, int concurrency) {
    return supportsResultSetType(type) && concurrency == ResultSet.CONCUR_READ_ONLY;
  }

  public boolean supportsTransactionIsolationLevel(int level) {
    return level == Connection.TRANSACTION_READ_COMMITTED;
  }

  public ResultSet getCatalogs() {
    return listing("TABLE_CAT", Stream.of(row(CATALOG)));
  }

  public ResultSet getSchemas() {
    return getSchemas(null, null);
  }

  public ResultSet getSchemas(@Nullable String catalog, @Nullable String schemas) {
    return listing(
        "TABLE_SCHEM TABLE_CATALOG",
        connection.session().readInventory(Inventory::schemas).stream()
            .filter(schema -> isOurs(catalog))
            .filter(matching(schemas))
            .map(schema -> row(schema, CATALOG)));
  }

  public ResultSet getTableTypes() {
    return listing("TABLE_TYPE", Stream.of("SYSTEM TABLE", "TABLE", "VIEW").map(type -> row(type)));
  }

  public ResultSet getTables(
      @Nullable String catalog,
      @Nullable String schemas,
      @Nullable String tables,
      String @Nullable [] types) {
    return listing(
        TABLE
            + "TABLE_TYPE REMARKS TYPE_CAT TYPE_SCHEM TYPE_NAME SELF_REFERENCING_COL_NAME REF_GENERATION",
        entries(catalog, matching(schemas), matching(tables))
            .filter(entry -> types == null || Arrays.asList(types).contains(typeOf(entry)))
            .sorted(Comparator.comparing(JdbcMetadata::typeOf))
            .map(entry -> ofTable(entry.name(), typeOf(entry))));
  }

  public ResultSet getColumns(
      @Nullable String catalog,
      @Nullable String schemas,
      @Nullable String tables,
      @Nullable String columns) {
    Predicate<String> wanted = matching(columns);
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (Inventory.Entry entry : entries(catalog, matching(schemas), matching(tables)).toList()) {
      int position = 0;
      for (Inventory.Attribute column :
          connection.session().readInventory(all -> all.attributes(entry.name()))) {
        position++;
        if (wanted.test(column.column().name())) {
          rows.add(column(entry.name(), column, position));
        }
      }
    }
    return listing(
        TABLE
            + """
            COLUMN_NAME DATA_TYPE# TYPE_NAME COLUMN_SIZE# BUFFER_LENGTH# DECIMAL_DIGITS# NUM_PREC_RADIX#
            NULLABLE# REMARKS COLUMN_DEF SQL_DATA_TYPE# SQL_DATETIME_SUB# CHAR_OCTET_LENGTH# ORDINAL_POSITION#
            IS_NULLABLE SCOPE_CATALOG SCOPE_SCHEMA SCOPE_TABLE SOURCE_DATA_TYPE# IS_AUTOINCREMENT IS_GENERATEDCOLUMN
            """,
        rows.stream());
  }

  public ResultSet getPrimaryKeys(
      @Nullable String catalog, @Nullable String schema, @Nullable String table) {
    return listing(
        TABLE + "COLUMN_NAME KEY_SEQ# PK_NAME",
        keyColumns(catalog, schema, table)
            .sorted(Comparator.comparing(KeyColumn::name))
            .map(key -> ofTable(key.table, key.name, key.position, key.table.name() + "_pkey")));
  }

  public ResultSet getIndexInfo(
      @Nullable String catalog,
      @Nullable String schema,
      @Nullable String table,
      boolean unique,
      boolean approximate) {
    int hashed = DatabaseMetaData.tableIndexHashed;
    return listing(
        TABLE
            + "NON_UNIQUE? INDEX_QUALIFIER INDEX_NAME TYPE# ORDINAL_POSITION# COLUMN_NAME ASC_OR_DESC CARDINALITY#"
            + " PAGES# FILTER_CONDITION",
        keyColumns(catalog, schema, table)
            .map(
                key ->
                    ofTable(
                        key.table,
                        false,
                        null,
                        key.table.name() + "_pkey",
                        hashed,
                        key.position,
                        key.name)));
  }

  public ResultSet getTypeInfo() {
    int nullable = DatabaseMetaData.typeNullable;
    int searchable = DatabaseMetaData.typeSearchable;
    return listing(
        """
        TYPE_NAME DATA_TYPE# PRECISION# LITERAL_PREFIX LITERAL_SUFFIX CREATE_PARAMS NULLABLE# CASE_SENSITIVE?
        SEARCHABLE# UNSIGNED_ATTRIBUTE? FIXED_PREC_SCALE? AUTO_INCREMENT? LOCAL_TYPE_NAME MINIMUM_SCALE#
        MAXIMUM_SCALE# SQL_DATA_TYPE# SQL_DATETIME_SUB# NUM_PREC_RADIX#
        """,
        Stream.of(DataType.Kind.values())
            .filter(kind -> kind != DataType.Kind.LIST)
            .map(
                kind ->
                    kind == DataType.Kind.DECIMAL
                        ? DataType.decimal(38, 38)
                        : TypeNames.parse(kind.name()))
            .map(JdbcType::of)
            .sorted(Comparator.comparingInt(JdbcType::code))
            .map(
                type -> {
                  String quote = type.isNumber() || type.code() == Types.BOOLEAN ? null : "'";
                  String digits = type.code() == Types.DECIMAL ? "precision,scale" : null;
                  return row(
                      type.name(),
                      type.code(),
                      type.precision(),
                      quote,
                      quote,
                      digits,
                      nullable,
                      type.code() == Types.VARCHAR,
                      searchable,
                      false,
                      false,
                      false,
                      null,
                      0,
                      type.scale(),
                      null,
                      null,
                      10);
                }));
  }

  @Override
  public Optional<Object> otherwise(Method method) {
    return method.getReturnType() == ResultSet.class
        ? Capabilities.columnsOfNothing(method.getName())
            .map(columns -> listing(columns, Stream.of()))
        : Optional.of(Capabilities.answer(method));
  }

  private record KeyColumn(TableName table, String name, int position) {}

  private Stream<KeyColumn> keyColumns(
      @Nullable String catalog, @Nullable String schema, @Nullable String table) {
    return entries(
            catalog,
            name -> schema == null || Names.same(name, schema),
            name -> table == null || Names.same(name, table))
        .flatMap(
            entry -> {
              List<String> key = connection.session().readInventory(all -> all.key(entry.name()));
              return key.stream()
                  .map(name -> new KeyColumn(entry.name(), name, key.indexOf(name) + 1));
            });
  }

  private Stream<Inventory.Entry> entries(
      @Nullable String catalog, Predicate<String> schemas, Predicate<String> tables) {
    return connection.session().readInventory(Inventory::entries).stream()
        .filter(
            entry ->
                isOurs(catalog)
                    && schemas.test(entry.name().schema())
                    && tables.test(entry.name().name()));
  }

  private static List<@Nullable Object> column(
      TableName table, Inventory.Attribute column, int position) {
    JdbcType type = JdbcType.of(column.column().type());
    int nullable =
        column.nullable() ? DatabaseMetaData.columnNullable : DatabaseMetaData.columnNoNulls;
    return ofTable(
        table,
        column.column().name(),
        type.code(),
        type.name(),
        type.precision(),
        null,
        type.scale(),
        10,
        nullable,
        null,
        column.defaultValue(),
        null,
        null,
        null,
        position,
        column.nullable() ? "YES" : "NO",
        null,
        null,
        null,
        null,
        "NO",
        "NO");
  }

  private static List<@Nullable Object> ofTable(TableName table, @Nullable Object... cells) {
    List<@Nullable Object> row = new ArrayList<>(row(CATALOG, table.schema(), table.name()));
    row.addAll(row(cells));
    return row;
  }

  private static String typeOf(Inventory.Entry entry) {
    if (entry.name().schema().equals(SystemTables.SCHEMA)) {
      return "SYSTEM TABLE";
    }
    return entry.kind() == ObjectKind.TABLE ? "TABLE" : "VIEW";
  }

  private static boolean isOurs(@Nullable String catalog) {
    return catalog == null || Names.same(catalog, CATALOG);
  }

  private static Predicate<String> matching(@Nullable String pattern) {
    String regex =
        PATTERN_PART
            .matcher(pattern == null ? "%" : pattern)
            .results()
            .map(
                part ->
                    switch (part.group()) {
                      case "%" -> ".*";
                      case "_" -> ".";
                      default -> Pattern.quote(part.group().replaceFirst("^\\\\(?=.)", ""));
                    })
            .collect(joining());
    return Pattern.compile(regex, Pattern.CASE_INSENSITIVE | Pattern.DOTALL).asMatchPredicate();
  }

  private ResultSet listing(String columns, Stream<List<@Nullable Object>> rows) {
    return JdbcResultSet.listing(connection, columns, rows);
  }
}
