package dev.tarn.lake.catalog;

import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.lake.catalog.Catalog.Entry;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The two tables of Iceberg's JDBC catalog, which other engines read and write too. */
final class IcebergRows {
  private static final String TABLE =
      " WHERE catalog_name = ? AND table_namespace = ? AND table_name = ?";

  private final String catalog;
  private final Database reads;
  private final Database durable;
  private final String selectTables;

  IcebergRows(CatalogDatabase target, Database reads, Database durable) {
    this.catalog = target.catalogName();
    this.reads = reads;
    this.durable = durable;
    // The first layout of Iceberg's table has no column for the type, and holds no views.
    String type = target.isShared() ? "to_jsonb(t) ->> 'iceberg_type'" : "iceberg_type";
    this.selectTables =
        "SELECT table_namespace, table_name, metadata_location FROM iceberg_tables AS t"
            + " WHERE metadata_location IS NOT NULL AND coalesce("
            + type
            + ", 'TABLE') = 'TABLE' AND catalog_name = ?";
  }

  void addSchema(String schema) {
    durable.update(
        "INSERT INTO iceberg_namespace_properties VALUES (?, ?, 'exists', 'true')",
        catalog,
        schema);
  }

  void removeSchema(String schema) {
    durable.update(
        "DELETE FROM iceberg_namespace_properties WHERE catalog_name = ?"
            + " AND ? IN (namespace, lower(namespace))",
        catalog,
        schema);
  }

  /** False if the name is taken. */
  boolean add(TableName name, String location) {
    return durable.update(
            "INSERT INTO iceberg_tables (catalog_name, table_namespace, table_name,"
                + " metadata_location) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
            catalog,
            name.schema(),
            name.name(),
            location)
        == 1;
  }

  /** False unless the table was at the expected location. */
  boolean swap(TableName name, String expected, String location) {
    return durable.update(
            "UPDATE iceberg_tables SET metadata_location = ?,"
                + " previous_metadata_location = metadata_location"
                + TABLE
                + " AND metadata_location = ?",
            location,
            catalog,
            name.schema(),
            name.name(),
            expected)
        == 1;
  }

  /** False if there was no such table. */
  boolean remove(TableName name) {
    return durable.update("DELETE FROM iceberg_tables" + TABLE, catalog, name.schema(), name.name())
        > 0;
  }

  List<String> schemas() {
    return reads
        .query(
            "SELECT namespace FROM iceberg_namespace_properties WHERE catalog_name = ?"
                + " UNION SELECT table_namespace FROM iceberg_tables WHERE catalog_name = ?",
            row -> Names.fold(row.getString(1)),
            catalog,
            catalog)
        .stream()
        .distinct()
        .sorted()
        .toList();
  }

  Map<TableName, Entry> tables() {
    Map<TableName, Entry> tables = new TreeMap<>();
    // Of names that differ only in case, the one in lower case is what a lookup finds.
    for (Row row : select(" ORDER BY 1, 2", catalog)) {
      TableName name = new TableName(row.schema(), row.name());
      if (!tables.containsKey(name)
          || (name.schema().equals(row.schema()) && name.name().equals(row.name()))) {
        tables.put(name, row.entry());
      }
    }
    return tables;
  }

  Optional<Entry> table(TableName name) {
    return find(" AND table_namespace = ? AND table_name = ?", name)
        .or(
            () ->
                find(
                    " AND lower(table_namespace) = ? AND lower(table_name) = ? ORDER BY 1, 2",
                    name));
  }

  private Optional<Entry> find(String condition, TableName name) {
    return select(condition, catalog, name.schema(), name.name()).stream()
        .findFirst()
        .map(Row::entry);
  }

  private record Row(String schema, String name, Entry entry) {}

  private List<Row> select(String condition, Object... parameters) {
    return reads.query(
        selectTables + condition,
        row -> new Row(row.getString(1), row.getString(2), new Entry(row.getString(3), null)),
        parameters);
  }
}
