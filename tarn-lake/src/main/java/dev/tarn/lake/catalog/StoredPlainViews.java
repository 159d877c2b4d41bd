package dev.tarn.lake.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.store.PlainView;
import dev.tarn.core.table.TableName;
import dev.tarn.lake.io.Json;
import java.util.Comparator;
import java.util.List;

/** Plain views in the catalog's database. */
final class StoredPlainViews implements PlainViews {
  private final Catalog catalog;
  private final Database reads;
  private final Database durable;

  StoredPlainViews(Catalog catalog, Database reads, Database durable) {
    this.catalog = catalog;
    this.reads = reads;
    this.durable = durable;
  }

  @Override
  public List<PlainView> all() {
    return reads
        .query(
            "SELECT schema, name, sql, default_schema, column_names FROM plain_views",
            row ->
                new PlainView(
                    new TableName(row.getString(1), row.getString(2)),
                    row.getString(3),
                    row.getString(4),
                    Json.parse(row.getString(5)).valueStream().map(JsonNode::asText).toList()))
        .stream()
        .sorted(Comparator.comparing(PlainView::name))
        .toList();
  }

  @Override
  public void put(PlainView view) {
    durable.transaction(
        SqlCatalog.NAMES,
        () -> {
          NameRules.requireNoTable(catalog, view.name());
          delete(view.name());
          durable.update(
              "INSERT INTO plain_views VALUES (?, ?, ?, ?, ?)",
              view.name().schema(),
              view.name().name(),
              view.sql(),
              view.defaultSchema(),
              Json.array(view.columnNames(), TextNode::valueOf).toString());
        });
  }

  @Override
  public void drop(TableName name) {
    if (!delete(name)) {
      throw NameRules.noView(name);
    }
  }

  @CanIgnoreReturnValue
  private boolean delete(TableName name) {
    String delete = "DELETE FROM plain_views WHERE schema = ? AND name = ?";
    return durable.update(delete, name.schema(), name.name()) > 0;
  }
}
