package dev.tarn.kudu;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.store.ClientSettings;
import dev.tarn.core.table.Alterations;
import dev.tarn.core.table.Bucketing;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.DefinitionRules;
import dev.tarn.core.table.Derivation;
import dev.tarn.core.table.KuduProperties;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.Partitioning;
import dev.tarn.core.table.Partitioning.HashLevel;
import dev.tarn.core.table.Partitioning.RangeLevel;
import dev.tarn.core.table.Partitioning.RangePartition;
import dev.tarn.core.table.Storage;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableOptions;
import dev.tarn.core.table.TableSchema;
import dev.tarn.kudu.catalog.TableEntry;
import dev.tarn.kudu.catalog.TableEntry.Sighting;
import dev.tarn.kudu.catalog.Timeline;
import dev.tarn.kudu.client.Clusters;
import dev.tarn.kudu.client.KuduConnection;
import dev.tarn.kudu.read.KuduSnapshot;
import dev.tarn.kudu.schema.Mapping;
import dev.tarn.kudu.schema.Partitions;
import dev.tarn.kudu.schema.Partitions.KuduRange;
import dev.tarn.kudu.schema.TableProperties;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kudu.Schema;
import org.apache.kudu.client.AlterTableOptions;
import org.apache.kudu.client.CreateTableOptions;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.LocatedTablet;

/** Creates, attaches and deletes tables in a cluster. */
final class Lifecycle {
  private static final String PURGE = "external.table.purge";

  private final Clusters clusters;
  private final Settings settings;

  Lifecycle(Clusters clusters, Settings settings) {
    this.clusters = clusters;
    this.settings = settings;
  }

  /** Impala writes its own tables as external ones that a drop purges. */
  static boolean attaches(TableDefinition definition) {
    return TableProperties.isOn(definition.properties(), KuduProperties.EXTERNAL)
        && (definition.schema().columns().isEmpty()
            || !TableProperties.isOn(definition.properties(), PURGE));
  }

  /** The entry of a table that is about to be created. */
  TableEntry plan(TableName name, TableDefinition given) {
    TableProperties.check(given.properties());
    TableDefinition definition = DefinitionRules.check(name, given);
    Partitioning declared = definition.partitioning();
    if (!declared.fields().isEmpty()) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED,
          "Kudu has no PARTITIONED BY, so %s cannot: use PARTITION BY HASH or RANGE on key columns",
          name);
    }
    Bucketing buckets = TableOptions.of(definition).bucketing();
    List<HashLevel> hashLevels =
        buckets.policy() == Bucketing.Policy.HASH && buckets.buckets() > 1
            ? List.of(new HashLevel(buckets.columns(), buckets.buckets()))
            : declared.hashLevels();
    Map<String, String> properties = new HashMap<>(definition.properties());
    properties.keySet().removeAll(Set.of(Bucketing.NUM, Bucketing.KEY));
    properties.putIfAbsent(
        KuduProperties.TABLE_NAME,
        settings.get("kudu.table-prefix").orElse("tarn::") + name.schema() + "." + name.name());
    return draft(
        name,
        new TableDefinition(
            Derivation.isDerived(definition)
                ? definition.schema()
                : withoutIds(definition.schema()),
            new Partitioning(hashLevels, declared.range(), List.of()),
            Storage.KUDU,
            properties));
  }

  void checkReachable(TableEntry planned) {
    connect(planned)
        .call("create " + planned.name(), client -> client.tableExists(planned.kuduName()));
  }

  boolean inSameCluster(TableEntry one, TableEntry other) {
    return clusters
        .mastersOf(one.definition().properties())
        .equals(clusters.mastersOf(other.definition().properties()));
  }

  /** Makes the planned table in Kudu, and returns its whole entry. */
  TableEntry create(TableEntry planned) {
    TableDefinition definition = planned.definition();
    KuduConnection connection = connect(planned);
    KuduTable table;
    try {
      Schema schema = Mapping.schemaFor(definition);
      CreateTableOptions options =
          Partitions.options(definition, schema)
              .setComment(mark(planned))
              .setExtraConfigs(TableProperties.forKudu(definition.properties()));
      int replicas =
          Optional.ofNullable(definition.properties().get(TableProperties.REPLICAS))
              .map(Integer::parseInt)
              .orElseGet(() -> settings.count("kudu.replicas", 0));
      if (replicas > 0) {
        options.setNumReplicas(replicas);
      }
      connection.call(
          "create " + planned.name(),
          client -> client.createTable(planned.kuduName(), schema, options));
      table = connection.open(planned.kuduName());
    } catch (IllegalArgumentException e) {
      throw new TarnException(
          ErrorCode.INVALID_DEFINITION,
          e,
          "Kudu cannot hold %s: %s",
          planned.name(),
          e.getMessage());
    } catch (TarnException e) {
      throw e.code() == ErrorCode.ALREADY_EXISTS ? taken(planned, e) : e;
    }
    long now = connection.now(table, 0);
    unwantedRange(definition, table.getSchema())
        .ifPresent(
            r ->
                connection.call(
                    "create " + planned.name(),
                    client ->
                        client.alterTable(
                            planned.kuduName(),
                            new AlterTableOptions().dropRangePartition(r.lower(), r.upper()))));
    return KuduSnapshot.sighted(
        entry(planned, table.getTableId(), Timeline.starting(now, "create")),
        table,
        connection.tablets(table));
  }

  /** The entry for a table that Kudu already has. Declared columns must be the table's own. */
  TableEntry attach(TableName name, TableDefinition given) {
    TableProperties.check(given.properties());
    if (!given.properties().containsKey(KuduProperties.TABLE_NAME)) {
      throw new TarnException(
          ErrorCode.INVALID_PROPERTY,
          "The external table %s needs the name that it has in Kudu: add TBLPROPERTIES ('%s' ="
              + " 'impala::database.table')",
          name,
          KuduProperties.TABLE_NAME);
    }
    TableEntry draft =
        draft(
            name,
            new TableDefinition(
                withoutIds(given.schema()), Partitioning.NONE, Storage.KUDU, given.properties()));
    KuduConnection connection = connect(draft);
    TableEntry entry = attach(draft, connection, connection.open(draft.kuduName()));
    checkDeclared(given.schema(), entry);
    return entry;
  }

  static TableEntry attach(TableEntry draft, KuduConnection connection, KuduTable table) {
    List<LocatedTablet> tablets = connection.tablets(table);
    Timeline timeline = Timeline.starting(connection.now(table, 0), "attach");
    TableEntry entry = KuduSnapshot.sighted(entry(draft, "", timeline), table, tablets);
    DefinitionRules.check(entry.name(), entry.definition());
    return entry;
  }

  /** Deletes the Kudu table if Tarn created it, and no other that has come to have its name. */
  void delete(TableEntry entry) {
    if (!entry.createdId().isEmpty()) {
      deleteIf(entry, table -> table.getTableId().equals(entry.createdId()));
    }
  }

  /** For a creation that failed or was killed, and so may not have learned its table's id. */
  void deleteUnfinished(TableEntry planned) {
    deleteIf(planned, table -> table.getComment().equals(mark(planned)));
  }

  static TableEntry draft(TableName name, TableDefinition definition) {
    return new TableEntry(
        UUID.randomUUID().toString(),
        name,
        definition,
        "",
        new Sighting("", Set.of()),
        Timeline.starting(0, "create"),
        Map.of());
  }

  private void deleteIf(TableEntry entry, Predicate<KuduTable> ours) {
    KuduConnection connection = connect(entry);
    if (connection.find(entry.kuduName()).filter(ours).isPresent()) {
      connection.call("drop " + entry.name(), client -> client.deleteTable(entry.kuduName()));
    }
  }

  /** A range that the table was made with only because Kudu makes no table without one. */
  private static Optional<KuduRange> unwantedRange(TableDefinition definition, Schema schema) {
    RangeLevel level = definition.partitioning().range();
    return level != null && level.partitions().isEmpty()
        ? Optional.of(Partitions.range(schema, definition, RangePartition.UNBOUNDED))
        : Derivation.segmentColumn(definition)
            .map(column -> Partitions.segments(schema, column, 0, 0));
  }

  private static void checkDeclared(TableSchema declared, TableEntry entry) {
    Function<TableSchema, String> columns =
        schema ->
            schema.columns().stream()
                .map(column -> Names.fold(column.name()) + " " + column.type())
                .collect(joining(", "));
    String found = columns.apply(entry.definition().schema());
    if (!declared.columns().isEmpty() && !columns.apply(declared).equals(found)) {
      throw new TarnException(
          ErrorCode.INVALID_DEFINITION,
          "The Kudu table %s has the columns (%s), not those declared for %s: leave the list out",
          entry.kuduName(),
          found,
          entry.name());
    }
  }

  private static TableEntry entry(TableEntry draft, String createdId, Timeline timeline) {
    return new TableEntry(
        draft.id(), draft.name(), draft.definition(), createdId, draft.seen(), timeline, Map.of());
  }

  private static TableSchema withoutIds(TableSchema schema) {
    return new TableSchema(
        schema.columns().stream()
            .map(
                c ->
                    new Column(
                        Alterations.NEW_COLUMN, c.name(), c.type(), c.nullable(), c.defaultValue()))
            .toList(),
        schema.primaryKey());
  }

  private static TarnException taken(TableEntry planned, TarnException cause) {
    return new TarnException(
        ErrorCode.ALREADY_EXISTS,
        cause,
        "Kudu already has a table %s: attach it with CREATE EXTERNAL TABLE, or give %s another"
            + " '%s'",
        planned.kuduName(),
        planned.name(),
        KuduProperties.TABLE_NAME);
  }

  private static String mark(TableEntry entry) {
    return "Created by Tarn as " + entry.id();
  }

  private KuduConnection connect(TableEntry entry) {
    return clusters.connect(entry.definition().properties(), ClientSettings.DEFAULT);
  }

  static TarnException exists(TableName name) {
    return new TarnException(
        ErrorCode.ALREADY_EXISTS, "%s already exists: drop it, or choose another name", name);
  }
}
