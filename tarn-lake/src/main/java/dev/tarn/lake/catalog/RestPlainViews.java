package dev.tarn.lake.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.tarn.core.store.PlainView;
import dev.tarn.core.table.TableName;
import dev.tarn.lake.io.Json;
import java.util.Comparator;
import java.util.List;

/** Plain views among a REST catalog's records. */
final class RestPlainViews implements PlainViews {
  private static final String VIEW = "lake.view";

  private final Catalog catalog;
  private final RestRecords records;
  private final Runnable onChange;

  RestPlainViews(Catalog catalog, RestRecords records, Runnable onChange) {
    this.catalog = catalog;
    this.records = records;
    this.onChange = onChange;
  }

  @Override
  public List<PlainView> all() {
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
  public void put(PlainView view) {
    NameRules.requireNoTable(catalog, view.name());
    JsonNode json =
        Json.object()
            .put("schema", view.name().schema())
            .put("name", view.name().name())
            .put("sql", view.sql())
            .put("defaultSchema", view.defaultSchema())
            .set("columns", Json.array(view.columnNames(), TextNode::valueOf));
    records.change(VIEW, views -> views.put(view.name().quoted(), json.toString()));
    onChange.run();
  }

  @Override
  public void drop(TableName name) {
    records.change(
        VIEW,
        views -> {
          if (views.remove(name.quoted()) == null) {
            throw NameRules.noView(name);
          }
        });
    onChange.run();
  }
}
