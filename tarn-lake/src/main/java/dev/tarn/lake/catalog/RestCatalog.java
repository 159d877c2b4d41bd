package dev.tarn.lake.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.store.Documents;
import dev.tarn.core.store.ErrorLog;
import dev.tarn.core.store.PlainView;
import dev.tarn.core.store.QueryLog;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.lake.io.Json;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.io.WarehouseFiles;
import dev.tarn.lake.io.Workers;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.jspecify.annotations.Nullable;

/**
 * An external Iceberg REST catalog. Its top-level namespaces are the schemas. Error records and
 * query history would swamp it, so they stay in a file on each machine.
 */
final class RestCatalog implements Catalog {
  private static final String VIEW = "lake.view";
  private static final String OWN = "lake.table";
  private static final String VERSION = "lake.version";

  private final RestClient client;
  private final RestRecords records;
  private final RestHolds holds;
  private final Retention retention;
  private final SqlCatalog local;
  // What each name was called when the tables were last listed: other engines may use upper case.
  private volatile @Nullable Map<TableName, TableIdentifier> listed;

  private RestCatalog(RestClient client, Path home) {
    this.client = client;
    this.records = new RestRecords(client);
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
    return Stream.concat(
            Stream.of(TableName.DEFAULT_SCHEMA),
            namespaces().stream().map(namespace -> Names.fold(namespace.toString())))
        .distinct()
        .sorted()
        .toList();
  }

  private List<Namespace> namespaces() {
    return client
        .call((catalog, context) -> catalog.listNamespaces(context, Namespace.empty()))
        .stream()
        .filter(namespace -> !namespace.equals(RestRecords.NAMESPACE))
        .toList();
  }

  private Namespace namespace(String schema) {
    return namespaces().stream()
        .filter(namespace -> Names.same(namespace.toString(), schema))
        .max(Comparator.comparing(Namespace::toString))
        .orElse(Namespace.of(schema));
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
    client.run((catalog, context) -> catalog.dropNamespace(context, namespace(schema)));
    countChange();
  }

  @Override
  public Map<TableName, Entry> tables() {
    return entries(list());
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

  private Map<TableName, Entry> entries(Map<TableName, TableIdentifier> names) {
    Map<TableName, Entry> tables = new ConcurrentHashMap<>();
    Workers.forEach(
        List.copyOf(names.entrySet()),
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

  private Map<TableName, TableIdentifier> list() {
    Map<TableName, TableIdentifier> names = new HashMap<>();
    for (Namespace namespace : namespaces()) {
      // Of names that differ only in case, the one in lower case comes last.
      client.call((catalog, context) -> catalog.listTables(context, namespace)).stream()
          .sorted(Comparator.comparing(TableIdentifier::toString))
          .forEach(table -> names.put(new TableName(namespace.toString(), table.name()), table));
    }
    listed = names;
    return names;
  }

  @Override
  public Optional<Entry> table(TableName name) {
    return load(name).map(RestCatalog::entry);
  }

  private Optional<TableOperations> load(TableName name) {
    TableIdentifier plain = TableIdentifier.of(name.schema(), name.name());
    if (plain.namespace().equals(RestRecords.NAMESPACE)) {
      return Optional.empty();
    }
    return client
        .load(plain)
        .or(
            () ->
                Optional.of(identifier(name))
                    .filter(other -> !other.equals(plain))
                    .flatMap(client::load));
  }

  private TableIdentifier identifier(TableName name) {
    Map<TableName, TableIdentifier> known = listed;
    return (known == null ? list() : known)
        .getOrDefault(name, TableIdentifier.of(name.schema(), name.name()));
  }

  private static Entry entry(TableOperations table) {
    return new Entry(table.current().metadataFileLocation(), table.current());
  }

  @Override
  public void register(TableName name, TableFolder folder, String location) {
    requireFree(name);
    TableIdentifier table = TableIdentifier.of(namespace(name.schema()), name.name());
    listed = null;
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
    TableOperations table = load(name).orElse(null);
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
      return load(name).map(TableOperations::current);
    } catch (TarnException stillAway) {
      throw NameRules.unknownOutcome(name, failure);
    }
  }

  @Override
  public void unregister(TableName name, TableFolder folder) {
    TableIdentifier table = identifier(name);
    if (table(name).filter(entry -> entry.location().contains(folder.name())).isEmpty()
        || !client.call((catalog, context) -> catalog.dropTable(context, table))) {
      throw new TarnException(ErrorCode.TABLE_NOT_FOUND, "There is no table %s", name);
    }
    countChange();
    holds.noteDropped(folder);
    records.change(OWN, own -> own.remove(folder.name()));
  }

  @Override
  public List<PlainView> plainViews() {
    return records.list(VIEW).values().stream()
        .map(Json::parse)
        .map(
            view ->
                new PlainView(
                    new TableName(view.get("schema").asText(), view.get("name").asText()),
                    view.get("sql").asText(),
                    view.get("defaultSchema").asText(),
                    view.get("columns").valueStream().map(JsonNode::asText).toList()))
        .sorted(Comparator.comparing(PlainView::name))
        .toList();
  }

  @Override
  public void putPlainView(PlainView view) {
    NameRules.requireNoTable(this, view.name());
    JsonNode json =
        Json.object()
            .put("schema", view.name().schema())
            .put("name", view.name().name())
            .put("sql", view.sql())
            .put("defaultSchema", view.defaultSchema())
            .set("columns", Json.array(view.columnNames(), TextNode::valueOf));
    records.change(VIEW, views -> views.put(view.name().quoted(), json.toString()));
    countChange();
  }

  @Override
  public void dropPlainView(TableName name) {
    records.change(
        VIEW,
        views -> {
          if (views.remove(name.quoted()) == null) {
            throw NameRules.noView(name);
          }
        });
    countChange();
  }

  @Override
  public void close() {
    try (client;
        local) {
      retention.releaseAll();
    }
  }
}
