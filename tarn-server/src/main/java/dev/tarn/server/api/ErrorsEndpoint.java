package dev.tarn.server.api;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.core.store.ErrorLog.ErrorRecord;
import dev.tarn.core.store.Store;
import dev.tarn.ingest.Ingestion;
import dev.tarn.ingest.Summary;
import dev.tarn.ingest.option.OptionValues;
import dev.tarn.server.http.Exchange;
import dev.tarn.server.http.Json;
import dev.tarn.server.http.Refusal;
import dev.tarn.server.jobs.Pipelines;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Lists, replays and discards the records that ingest set aside. */
final class ErrorsEndpoint {
  private static final long LISTED = 200;
  private static final int SHOWN_CHARACTERS = 4000;

  private final Store store;
  private final Pipelines pipelines;

  // Two replays of one record would apply it twice.
  private final Object oneAtATime = new Object();

  /** The newest records, and how many there are in all. */
  record Listing(long total, List<Listed> errors) {}

  record Listed(
      String id,
      @Nullable String table,
      String source,
      @Nullable String pipeline,
      long line,
      String code,
      String message,
      String record,
      String recordedAt) {}

  ErrorsEndpoint(Store store, Pipelines pipelines) {
    this.store = store;
    this.pipelines = pipelines;
  }

  void list(Exchange exchange) throws IOException {
    long limit = exchange.parameters(List.of("limit")).count("limit").orElse(LISTED);

    List<Listed> newest = new ArrayList<>();
    for (ErrorRecord error : store.errors().newest(limit)) {
      String text = error.record();
      newest.add(
          new Listed(
              idOf(error),
              error.table(),
              error.source(),
              pipelines.readerOf(error.source()).orElse(null),
              error.line(),
              error.code(),
              error.message(),
              text.length() > SHOWN_CHARACTERS ? text.substring(0, SHOWN_CHARACTERS) + "…" : text,
              error.at().toString()));
    }
    exchange.sendJson(new Listing(store.errors().count(), newest));
  }

  void replay(Exchange exchange) throws IOException {
    JsonNode body = Json.object(exchange.smallText(), List.of("ids", "table", "pipeline"));
    OptionValues options =
        optionsOf(body.path("pipeline")).overriddenBy(IngestParameters.of(exchange));
    List<String> notices = Collections.synchronizedList(new ArrayList<>());
    Summary summary;
    synchronized (oneAtATime) {
      summary = new Ingestion(store, options, notices::add).replayErrors(choice(body));
    }
    exchange.sendJson(IngestReport.of(summary, notices));
  }

  void discard(Exchange exchange) throws IOException {
    JsonNode body = Json.object(exchange.smallText(), List.of("ids", "table"));
    if (body.isEmpty()) {
      throw Refusal.badRequest("Say which records to discard, with \"ids\" or \"table\"");
    }
    List<ErrorRecord> chosen;
    synchronized (oneAtATime) {
      chosen = store.errors().records().stream().filter(choice(body)).toList();
      store.errors().remove(chosen);
    }
    exchange.sendJson(Map.of("discarded", chosen.size()));
  }

  private OptionValues optionsOf(JsonNode pipeline) {
    return pipeline.isMissingNode()
        ? new OptionValues()
        : pipelines
            .options(pipeline.asText())
            .map(IngestParameters::readingRules)
            .orElseThrow(() -> Refusal.badRequest("This server has no pipeline %s", pipeline));
  }

  private static Predicate<ErrorRecord> choice(JsonNode body) {
    if ((body.has("ids") && !body.get("ids").isArray())
        || (body.has("table") && !body.get("table").isTextual())) {
      throw Refusal.badRequest("Give \"ids\" as an array, and \"table\" as a string");
    }
    Set<String> ids = new HashSet<>(body.path("ids").valueStream().map(JsonNode::asText).toList());
    String table = TableNames.parse(body.path("table").asText()).toString();
    return error ->
        (!body.has("table") || table.equals(error.table()))
            && (!body.has("ids") || ids.contains(idOf(error)));
  }

  private static String idOf(ErrorRecord error) {
    String identity = error.table() + "\0" + error.source() + "\0" + error.position();
    return UUID.nameUUIDFromBytes(identity.getBytes(StandardCharsets.UTF_8)).toString();
  }
}
