package dev.tarn.ingest.changelog;

import dev.tarn.ingest.convert.Convention;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.Name;
import dev.tarn.ingest.record.Template;
import org.jspecify.annotations.Nullable;

/** Reads an event's {@code source} object: its table, and the kind of its database. */
final class DebeziumSource {
  private static final Name SCHEMA = Name.of("schema");
  private static final Name DB = Name.of("db");
  private static final Name TABLE = Name.of("table");
  private static final Name COLLECTION = Name.of("collection");
  private static final Name CONNECTOR = Name.of("connector");
  private static final Name POSTGRES = Name.of("postgresql");
  private static final Name SQL_SERVER = Name.of("sqlserver");
  private static final Name DBO = Name.of("dbo");
  private static final Name MYSQL = Name.of("mysql");
  private static final Name MARIADB = Name.of("mariadb");

  private final SourceTables tables = new SourceTables();
  private @Nullable SourceTable table;
  private Convention convention = Convention.DEBEZIUM;

  // A template whose records all say at this node what the last one said.
  private @Nullable Template settled;
  private int settledNode;

  void read(InputRecord record, int source) {
    Template template = record.templateOf(source);
    if (template != null && template.equals(settled) && source == settledNode) {
      return;
    }
    int connector = record.field(source, CONNECTOR);
    int schema = record.field(source, SCHEMA);
    int namespace = record.isMissingOrNull(schema) ? record.field(source, DB) : schema;
    int tableName = record.field(source, TABLE);
    int name = tableName == InputRecord.NONE ? record.field(source, COLLECTION) : tableName;
    boolean inSchema =
        record.hasText(connector, POSTGRES)
            || (record.hasText(connector, SQL_SERVER) && !record.hasText(namespace, DBO));
    table = tables.read(record, namespace, name, inSchema);
    boolean mysql = record.hasText(connector, MYSQL) || record.hasText(connector, MARIADB);
    convention = mysql ? Convention.DEBEZIUM_MYSQL : Convention.DEBEZIUM;
    settled =
        template != null && areFixed(template, connector, schema, namespace, name)
            ? template
            : null;
    settledNode = source;
  }

  @Nullable SourceTable table() {
    return table;
  }

  Convention convention() {
    return convention;
  }

  private static boolean areFixed(Template template, int... nodes) {
    for (int node : nodes) {
      if (node != InputRecord.NONE && !template.isFixed(node)) {
        return false;
      }
    }
    return true;
  }
}
