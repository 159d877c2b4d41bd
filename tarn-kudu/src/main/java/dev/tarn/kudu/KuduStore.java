package dev.tarn.kudu;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.store.CacheStatistics;
import dev.tarn.core.store.ClientSettings;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.Documents;
import dev.tarn.core.store.ErrorLog;
import dev.tarn.core.store.PlainView;
import dev.tarn.core.store.QueryLog;
import dev.tarn.core.store.RemoteTables;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.KuduProperties;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.Storage;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.kudu.catalog.Shelf;
import dev.tarn.kudu.catalog.Shelf.Slot;
import dev.tarn.kudu.catalog.TableEntry;
import dev.tarn.kudu.client.Clusters;
import dev.tarn.kudu.write.WriterFiles;
import dev.tarn.kudu.write.WriterLock;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A warehouse whose {@code STORED AS KUDU} tables are in Kudu clusters, and whose other tables are
 * in the embedded store. That store's catalog lists both, under one set of names.
 */
public final class KuduStore implements Store, RemoteTables.Provider {
  private static final String CHANGES = "kudu.catalog";
  private static final String COUNT = "version";

  private final Store embedded;
  private final Documents documents;
  private final Clusters clusters;
  private final Lifecycle lifecycle;
  private final WriterFiles files;
  private final Shelf listed;
  private final PlannedTables planned;
  private final Map<String, ClusterTable> handles = new ConcurrentHashMap<>();

  KuduStore(Store embedded, WriterFiles files, Settings settings) {
    this.embedded = embedded;
    this.documents = embedded.documents();
    this.clusters = new Clusters(settings);
    this.lifecycle = new Lifecycle(clusters, settings);
    this.files = files;
    this.listed = new Shelf(documents, "kudu.table");
    this.planned =
        new PlannedTables(new Shelf(documents, "kudu.planned"), listed, lifecycle, clusters, files);
  }

  /** Takes over the embedded store. Kudu's client is not loaded until a table in Kudu is used. */
  public static Store around(Store embedded, Path warehouse, Settings settings) {
    return new KuduStore(
        embedded, new WriterFiles(warehouse.resolve("kudu"), Duration.ofSeconds(30)), settings);
  }

  @Override
  public List<String> schemas() {
    return embedded.schemas();
  }

  @Override
  public void createSchema(String schema) {
    embedded.createSchema(schema);
  }

  @Override
  public void dropSchema(String schema) {
    for (Slot slot : listed.all()) {
      if (Names.same(slot.known().name().schema(), schema)) {
        throw new TarnException(
            ErrorCode.OBJECT_IN_USE,
            "Schema %s still holds %s: drop its tables first",
            schema,
            slot.known().name());
      }
    }
    embedded.dropSchema(schema);
  }

  @Override
  public List<Table> tables() {
    return withListed(embedded.tables());
  }

  @Override
  public List<Table> ownTables() {
    return withListed(embedded.ownTables());
  }

  private List<Table> withListed(List<Table> others) {
    List<Table> tables = new ArrayList<>(others);
    listed.all().forEach(slot -> tables.add(handle(slot)));
    tables.sort(Comparator.comparing(Table::name));
    return tables;
  }

  @Override
  public Optional<Table> table(TableName name) {
    return embedded.table(name).or(() -> listed.find(name.quoted()).map(this::handle));
  }

  @Override
  public Table create(TableName name, TableDefinition definition) {
    if (!isForCluster(name, definition)) {
      return embedded.create(name, forEmbedded(name, definition));
    }
    requireFree(name);
    if (Lifecycle.attaches(definition)) {
      TableEntry attached = lifecycle.attach(name, definition);
      requireNoExclusiveTwin(attached);
      return handle(list(attached));
    }
    try (TableWriter writer = createOnCommit(name, definition)) {
      writer.commit(Commit.of("create"));
    }
    return table(name).orElseThrow();
  }

  @Override
  public TableWriter createOnCommit(TableName name, TableDefinition definition) {
    if (!isForCluster(name, definition)) {
      return embedded.createOnCommit(name, forEmbedded(name, definition));
    }
    requireFree(name);
    if (Lifecycle.attaches(definition)) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED,
          "The external table %s attaches rows that exist: leave out EXTERNAL to fill it from a query",
          name);
    }
    return planned.create(
        lifecycle.plan(name, definition),
        entry -> {
          requireFree(name);
          list(entry);
        });
  }

  @Override
  public void drop(TableName name) {
    Slot slot = listed.find(name.quoted()).orElse(null);
    if (slot == null) {
      embedded.drop(name);
      return;
    }
    try (WriterLock lock = files.lock(slot.known())) {
      lifecycle.delete(slot.read());
      slot.remove();
      countChange();
      handles.remove(slot.known().id());
      files.delete(slot.known());
    }
  }

  @Override
  public List<PlainView> plainViews() {
    return embedded.plainViews();
  }

  @Override
  public void putPlainView(PlainView view) {
    requireUnlisted(view.name());
    embedded.putPlainView(view);
  }

  @Override
  public void dropPlainView(TableName name) {
    embedded.dropPlainView(name);
  }

  @Override
  public long catalogVersion() {
    return embedded.catalogVersion()
        + documents.get(CHANGES, COUNT).map(Long::parseLong).orElse(0L);
  }

  @Override
  public Documents documents() {
    return documents;
  }

  @Override
  public ErrorLog errors() {
    return embedded.errors();
  }

  @Override
  public QueryLog queries() {
    return embedded.queries();
  }

  @Override
  public List<CacheStatistics> caches() {
    return embedded.caches();
  }

  @Override
  public RemoteTables remoteTables(ClientSettings settings) {
    return new ClusterTargets(
        new Shelf(documents, "kudu.target"), listed, clusters, settings, files);
  }

  @Override
  public void close() {
    try (embedded) {
      clusters.close();
    }
  }

  private boolean isForCluster(TableName name, TableDefinition definition) {
    Map<String, String> properties = definition.properties();
    if (definition.storage() == Storage.KUDU) {
      return properties.containsKey(KuduProperties.MASTERS)
          || !clusters.mastersOf(properties).isEmpty()
          || Lifecycle.attaches(definition);
    }
    if (properties.containsKey(KuduProperties.MASTERS)
        || properties.containsKey(KuduProperties.TABLE_NAME)) {
      throw new TarnException(
          ErrorCode.INVALID_PROPERTY,
          "%s has the properties of a Kudu table: add STORED AS KUDU, or leave them out",
          name);
    }
    return false;
  }

  /** DDL that names a Kudu table still runs where there is no cluster. */
  private TableDefinition forEmbedded(TableName name, TableDefinition definition) {
    requireUnlisted(name);
    Map<String, String> properties = new HashMap<>(definition.properties());
    properties.remove(KuduProperties.TABLE_NAME);
    return new TableDefinition(
        definition.schema(), definition.partitioning(), definition.storage(), properties);
  }

  private Slot list(TableEntry entry) {
    Slot slot =
        listed.add(entry.name().quoted(), entry).orElseThrow(() -> Lifecycle.exists(entry.name()));
    countChange();
    return slot;
  }

  private void countChange() {
    documents.update(
        CHANGES,
        COUNT,
        count -> Optional.of(Long.toString(count.map(Long::parseLong).orElse(0L) + 1)));
  }

  private void requireFree(TableName name) {
    if (!schemas().contains(name.schema())) {
      throw new TarnException(
          ErrorCode.SCHEMA_NOT_FOUND,
          "There is no schema %s: create it with CREATE SCHEMA",
          name.schema());
    }
    if (table(name).isPresent()
        || plainViews().stream().anyMatch(view -> view.name().equals(name))) {
      throw Lifecycle.exists(name);
    }
  }

  /** Writes under one name would go past the other's commits. */
  private void requireNoExclusiveTwin(TableEntry attached) {
    for (Slot slot : listed.all()) {
      TableEntry other = slot.known();
      if (other.seen().kuduId().equals(attached.seen().kuduId())
          && (other.isExclusive() || attached.isExclusive())) {
        throw new TarnException(
            ErrorCode.OBJECT_IN_USE,
            "The Kudu table %s is already %s, and a view or an exclusive table can have only one name: use that",
            attached.kuduName(),
            other.name());
      }
    }
  }

  private void requireUnlisted(TableName name) {
    if (listed.find(name.quoted()).isPresent()) {
      throw Lifecycle.exists(name);
    }
  }

  private Table handle(Slot slot) {
    return handles.computeIfAbsent(
        slot.known().id(), id -> new ClusterTable(slot, clusters, ClientSettings.DEFAULT, files));
  }
}
