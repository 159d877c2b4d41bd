package dev.tarn.lake.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.store.Documents;
import dev.tarn.core.store.ErrorLog;
import dev.tarn.core.store.QueryLog;
import dev.tarn.core.table.TableName;
import dev.tarn.lake.io.Json;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.io.WarehouseFiles;
import dev.tarn.lake.io.Workers;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ForbiddenException;

/**
 * An external Iceberg REST catalog. Its top-level namespaces are the schemas. Error records and
 * query history would swamp it, so they stay in a file on each machine.
 */
final class RestCatalog implements Catalog {
  private static final String OWN = "lake.table";
  private static final String VERSION = "lake.version";

  private final RestClient client;
  private final RestRecords records;
  private final RestNames names;
  private final RestHolds holds;
  private final Retention retention;
  private final SqlCatalog local;

  private RestCatalog(RestClient client, Path home) {
    this.client = client;
    this.records = new RestRecords(client);
    this.names = new RestNames(client);
    this.holds = new RestHolds(records);
    this.retention = new Retention(holds, true);
    this.local = new SqlCatalog(new SqliteFile(home.resolve("history.db")));
  }

  static Catalog open(WarehouseFiles files, Settings settings) {
    if (files.address().location() == null) {
      throw new TarnException(
          ErrorCode.INVALID_SETTING,
          "A REST catalog needs the setting storage.location: give a place for new tables that the"
              + " catalog's server can reach too, such as s3://BUCKET/PREFIX");
    }
    RestClient client = new RestClient(files, settings);
    try {
      return new RestCatalog(client, Path.of(files.address().home()));
    } catch (RuntimeException e) {
      client.close();
      throw e;
    }
  }

  @Override
  public Retention retention() {
    return retention;
  }

  @Override
  public Documents documents() {
    return records;
  }

  @Override
  public ErrorLog errors() {
    return local.errors();
  }

  @Override
  public QueryLog queries() {
    return local.queries();
  }

  @Override
  public PlainViews plainViews() {
    return new RestPlainViews(this, records, this::countChange);
  }

  @Override
  public long version() {
    return Long.parseLong(records.get(VERSION, "names").orElse("0"));
  }

  private void countChange() {
    records.change(
        VERSION,
        versions ->
            versions.merge("names", "1", (old, one) -> Long.toString(Long.parseLong(old) + 1)));
  }

  @Override
  public List<String> schemas() {
    return names.schemas();
  }

  @Override
  public void createSchema(String schema) {
    if (schemas().contains(schema) || !client.createNamespace(Namespace.of(schema))) {
      throw NameRules.schemaExists(schema);
    }
    countChange();
  }

  @Override
  public void dropSchema(String schema) {
    NameRules.requireDroppable(this, schema);
    client.run((catalog, context) -> catalog.dropNamespace(context, names.namespace(schema)));
    countChange();
  }

  @Override
  public Map<TableName, Entry> tables() {
    return entries(names.list());
  }

  // Each table costs a request, and other engines may have thousands.
  @Override
  public Map<TableName, Entry> ownTables() {
    Map<TableName, TableIdentifier> own = new HashMap<>();
    for (String text : records.list(OWN).values()) {
      JsonNode table = Json.parse(text);
      String schema = table.get("namespace").asText();
      String name = table.get("name").asText();
      own.put(new TableName(schema, name), TableIdentifier.of(schema, name));
    }
    return entries(own);
  }

  private Map<TableName, Entry> entries(Map<TableName, TableIdentifier> wanted) {
    Map<TableName, Entry> tables = new ConcurrentHashMap<>();
    Workers.forEach(
        List.copyOf(wanted.entrySet()),
        table -> {
          try {
            client
                .load(table.getValue())
                .ifPresent(found -> tables.put(table.getKey(), entry(found)));
          } catch (TarnException e) {
            // One table that this account may not read must not hide the others.
            if (!RestClient.is(e, ForbiddenException.class)) {
              throw e;
            }
          }
        });
    return new TreeMap<>(tables);
  }

  @Override
  public Optional<Entry> table(TableName name) {
    return names.load(name).map(RestCatalog::entry);
  }

  private static Entry entry(TableOperations table) {
    return new Entry(table.current().metadataFileLocation(), table.current());
  }

  @Override
  public void register(TableName name, TableFolder folder, String location) {
    requireFree(name);
    TableIdentifier table = TableIdentifier.of(names.namespace(name.schema()), name.name());
    names.forgetListing();
    String noted =
        Json.object()
            .put("namespace", table.namespace().toString())
            .put("name", table.name())
            .toString();
    records.change(OWN, own -> own.put(folder.name(), noted));
    try {
      client.run((catalog, context) -> catalog.registerTable(context, table, location));
    } catch (TarnException e) {

      if (look(name, e)
          .filter(found -> found.metadataFileLocation().contains(folder.name()))
          .isEmpty()) {
        if (RestClient.is(e, AlreadyExistsException.class)) {
          throw NameRules.tableExists(name);
        }
        throw RestClient.isRefusal(e) ? e : NameRules.unknownOutcome(name, e);
      }
    }
    try {
      countChange();
    } catch (TarnException e) {
      // The table is there, so its files must not be taken for those of a failed one.
      throw NameRules.unknownOutcome(name, e);
    }
  }

  @Override
  public Optional<TableMetadata> commit(
      TableName name,
      TableFolder folder,
      TableMetadata base,
      TableMetadata next,
      BooleanSupplier guard) {
    folder.sync(folder.metadata());
    TableOperations table = names.load(name).orElse(null);
    if (table == null
        || !table.current().metadataFileLocation().equals(base.metadataFileLocation())
        || !guard.getAsBoolean()) {
      return Optional.empty();
    }
    try {
      client.run((catalog, context) -> table.commit(base, next));
      return Optional.of(table.current());
    } catch (TarnException e) {
      // Even a refusal may answer the repeat of a request that went through.
      long snapshot = next.currentSnapshot().snapshotId();
      Optional<TableMetadata> landed =
          look(name, e)
              .filter(found -> base.snapshot(snapshot) == null && found.snapshot(snapshot) != null);
      if (landed.isPresent() || RestClient.is(e, CommitFailedException.class)) {
        return landed;
      }
      throw RestClient.isRefusal(e) ? e : NameRules.unknownOutcome(name, e);
    }
  }

  /** The table as it is after a change that failed. */
  private Optional<TableMetadata> look(TableName name, TarnException failure) {
    try {
      return names.load(name).map(TableOperations::current);
    } catch (TarnException stillAway) {
      throw NameRules.unknownOutcome(name, failure);
    }
  }

  @Override
  public void unregister(TableName name, TableFolder folder) {
    TableIdentifier table = names.identifier(name);
    if (!holds(name, folder.name())
        || !client.call((catalog, context) -> catalog.dropTable(context, table))) {
      throw NameRules.noTable(name);
    }
    countChange();
    holds.noteDropped(folder);
    records.change(OWN, own -> own.remove(folder.name()));
  }

  @Override
  public void close() {
    try (client;
        local) {
      retention.releaseAll();
    }
  }
}
