package dev.tarn.engine.materialized;

import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.PlainView;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.engine.block.BlockCatalog;
import dev.tarn.engine.block.Oracle;
import dev.tarn.engine.relation.DuckSession;
import dev.tarn.engine.relation.Relation;
import dev.tarn.engine.relation.Snapshot;
import dev.tarn.engine.relation.TableRelation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A store's analytical views, read again only when the catalog changes. For one session. */
public final class ViewCatalog {
  private final Store store;
  private final DuckSession duck;
  private final Oracle oracle;
  private final Map<String, View> byId = new HashMap<>();
  private List<View> all = List.of();
  private @Nullable Long listedAt;

  public ViewCatalog(Store store, DuckSession duck, Oracle oracle) {
    this.store = store;
    this.duck = duck;
    this.oracle = oracle;
  }

  /** Every view that can be read, by name. */
  public List<View> all() {
    long version = store.catalogVersion();
    if (listedAt == null || listedAt != version) {
      List<View> readable = new ArrayList<>();
      List<Table> tables = store.ownTables();
      listedAt = version;
      for (Table table : tables) {
        try {
          of(table).ifPresent(readable::add);
        } catch (TarnException unreadable) {
          // It fails only the queries that name it, and is tried again for the next one.
          listedAt = null;
        }
      }
      all = List.copyOf(readable);
      byId.values().retainAll(new HashSet<>(all));
    }
    return all;
  }

  /** The view that a table holds, if it holds one. */
  public Optional<View> of(Table table) {
    return ViewDefinition.isView(table)
        ? Optional.of(byId.computeIfAbsent(table.id(), id -> new View(table, duck, oracle)))
        : Optional.empty();
  }

  public Relation relation(Snapshot snapshot, Table table) {
    return of(table)
        .<Relation>map(view -> open(snapshot, view))
        .orElseGet(() -> new TableRelation(snapshot, table));
  }

  public ViewVersion open(Snapshot snapshot, View view) {
    return new ViewVersion(snapshot, view, table -> relation(snapshot, table));
  }

  /** The names as a snapshot sees them. */
  public BlockCatalog names(Snapshot snapshot) {
    return new BlockCatalog() {
      @Override
      public Optional<List<ResultColumn>> columns(TableName name) {
        return snapshot.table(name).map(table -> relation(snapshot, table).columns());
      }

      @Override
      public Optional<PlainView> plainView(TableName name) {
        return snapshot.plainView(name);
      }
    };
  }
}
