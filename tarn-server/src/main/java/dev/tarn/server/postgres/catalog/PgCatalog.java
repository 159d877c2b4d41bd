package dev.tarn.server.postgres.catalog;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.table.TableName;
import dev.tarn.engine.relation.SystemTables;
import dev.tarn.engine.system.CatalogTables;
import dev.tarn.engine.system.Inventory;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** PostgreSQL's {@code pg_catalog} and {@code information_schema}, as far as tools read them. */
public final class PgCatalog implements CatalogTables {
  private static final Map<String, Map<String, CatalogTable>> SCHEMAS =
      Map.of(
          SystemTables.PG_CATALOG, pgCatalog(), "information_schema", InformationSchema.tables());

  private final Viewer viewer;

  public PgCatalog(Viewer viewer) {
    this.viewer = viewer;
  }

  @Override
  public Optional<SystemTables.Contents> read(TableName name, Inventory inventory) {
    return Optional.ofNullable(SCHEMAS.getOrDefault(name.schema(), Map.of()).get(name.name()))
        .map(table -> table.read(new Listing(inventory), viewer));
  }

  public static boolean has(String table) {
    return requireNonNull(SCHEMAS.get(SystemTables.PG_CATALOG)).containsKey(table);
  }

  private static Map<String, CatalogTable> pgCatalog() {
    Map<String, CatalogTable> tables = new HashMap<>(EmptyTables.inPgCatalog());
    tables.putAll(RelationTables.tables());
    tables.putAll(ServerTables.tables());
    return Map.copyOf(tables);
  }
}
