package dev.tarn.server.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Ddl;
import dev.tarn.core.table.TableSchema;
import dev.tarn.engine.Result;
import dev.tarn.engine.parse.SourceText;
import dev.tarn.engine.text.JsonWriter;
import dev.tarn.engine.view.AnalyticalViews;
import dev.tarn.server.http.Exchange;
import dev.tarn.server.http.Json;
import dev.tarn.server.jobs.Jobs;
import dev.tarn.server.jobs.RefreshStatus;
import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** How the tables, views and pipelines stand. The console is drawn from this. */
final class Overview {
  private final Store store;
  private final Sessions sessions;
  private final Jobs jobs;

  record TableSummary(
      String name,
      String sqlName,
      String kind,
      String storage,
      long version,
      long rowCount,
      long files,
      long bytes,
      long storedRows,
      long deletedRows) {}

  Overview(Store store, Sessions sessions, Jobs jobs) {
    this.store = store;
    this.sessions = sessions;
    this.jobs = jobs;
  }

  void tables(Exchange exchange) throws IOException {
    List<Object> tables = new ArrayList<>();
    for (Table table : store.tables()) {
      try (TableVersion version = table.current()) {
        if (!AnalyticalViews.isView(table)) {
          tables.add(summary(table, version, TableLayout.of(version.files())));
        }
      } catch (TarnException e) {
        tables.add(
            Map.of(
                "name",
                table.name().toString(),
                "sql_name",
                Ddl.name(table.name()),
                "problem",
                e.getMessage()));
      }
    }
    exchange.sendJson(Map.of("tables", tables));
  }

  void table(Exchange exchange) throws IOException {
    Table table = TableNames.find(store, exchange.path("table"));
    ObjectNode detail;
    try (TableVersion version = table.current()) {
      TableLayout layout = TableLayout.of(version.files());
      detail = Json.MAPPER.valueToTree(summary(table, version, layout));
      detail.putPOJO("parts", layout.parts());
      TableSchema schema = version.definition().schema();
      ArrayNode columns = detail.putArray("columns");
      for (Column column : schema.columns()) {
        columns
            .addObject()
            .put("name", column.name())
            .put("type", column.type().toString())
            .put("nullable", column.nullable())
            .put("primary_key", schema.keyColumns().contains(column));
      }
    }
    String name = table.name().quoted();

    detail.set("definition", rows(exchange, "SHOW CREATE TABLE " + name).get(0).elements().next());
    exchange.sendJson(detail);
  }

  void views(Exchange exchange) throws IOException {
    Map<String, RefreshStatus> refresh = new HashMap<>();
    jobs.refresher().statuses().forEach(status -> refresh.put(status.view(), status));
    Map<String, String> sqlNames = new HashMap<>();
    store.tables().forEach(table -> sqlNames.put(table.name().toString(), Ddl.name(table.name())));
    JsonNode views = rows(exchange, "SELECT * FROM sys.views");
    for (JsonNode view : views) {
      String name = view.path("name").asText();
      ((ObjectNode) view).put("sql_name", sqlNames.get(name)).putPOJO("refresh", refresh.get(name));
    }
    exchange.sendJson(Map.of("views", views));
  }

  void pipelines(Exchange exchange) throws IOException {
    exchange.sendJson(Map.of("pipelines", jobs.pipelines().statuses()));
  }

  private static TableSummary summary(Table table, TableVersion version, TableLayout layout) {
    TableLayout.Part total = layout.total();
    return new TableSummary(
        table.name().toString(),
        Ddl.name(table.name()),
        version.definition().schema().hasPrimaryKey() ? "primary_key" : "log",
        version.definition().storage().name(),
        version.number(),
        version.rowCount(),
        total.files(),
        total.bytes(),
        total.rows(),
        total.deleted());
  }

  private JsonNode rows(Exchange exchange, String sql) throws IOException {
    StringWriter text = new StringWriter();
    try (Sessions.Lease session = sessions.lendUnlogged(exchange.account());
        Result result = session.execute(SourceText.of(sql))) {
      new JsonWriter(session.cells(), text).write(result);
    }
    return Json.MAPPER.readTree(text.toString());
  }
}
