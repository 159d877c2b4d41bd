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
