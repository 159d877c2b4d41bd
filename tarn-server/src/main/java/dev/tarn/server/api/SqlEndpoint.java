package dev.tarn.server.api;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.duckdb.Rows;
import dev.tarn.engine.Result;
import dev.tarn.engine.parse.SourceText;
import dev.tarn.engine.text.CsvWriter;
import dev.tarn.engine.text.JsonValues;
import dev.tarn.server.http.Exchange;
import dev.tarn.server.http.Json;
import dev.tarn.server.http.Refusal;
import dev.tarn.server.http.Reply;
import dev.tarn.server.http.SizeLimit;
import java.io.IOException;
import java.io.Writer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs a client's statements in order, and stops at the first failure. */
final class SqlEndpoint {
  private final Sessions sessions;
  private final SizeLimit limit;
  private final Map<List<String>, Sessions.Lease> byUserAndId = new HashMap<>();

  SqlEndpoint(Sessions sessions, SizeLimit limit) {
    this.sessions = sessions;
    this.limit = limit;
  }

  void run(Exchange exchange) throws IOException {
    SqlRequest request = SqlRequest.read(exchange, limit);
    String id = request.id();
    List<String> key = id == null ? null : List.of(exchange.account().name(), id);
    try (Sessions.Lease session = sessions.lend(exchange.account())) {
      register(key, session);
      try {
        if (request.csv()) {
          writeCsv(exchange, request, session);
        } else {
          writeJson(exchange, request, session);
        }
      } finally {
        unregister(key, session);
      }
    }
  }

  // Under the lock, a cancel cannot reach a session that has gone on to another request.
  void cancel(Exchange exchange) {
    synchronized (byUserAndId) {
      Sessions.Lease session =
          byUserAndId.get(List.of(exchange.account().name(), exchange.path("id")));
      if (session == null) {
        throw new Refusal(
            404, ErrorCode.INVALID_REQUEST, "No request of yours with this id is running");
      }
      session.cancel();
    }
    exchange.setStatus(204);
  }

  private void register(@Nullable List<String> key, Sessions.Lease session) {
    synchronized (byUserAndId) {
      if (key != null && byUserAndId.putIfAbsent(key, session) != null) {
        throw Refusal.badRequest("A request of yours with this id is running: choose another");
      }
    }
  }

  private void unregister(@Nullable List<String> key, Sessions.Lease session) {
    synchronized (byUserAndId) {
      byUserAndId.remove(key, session);
    }
  }

  private static void writeJson(Exchange exchange, SqlRequest request, Sessions.Lease session)
      throws IOException {
    Reply reply = exchange.reply(Json.TYPE);
    reply.write("{\"results\":[");
    String separator = "";
    for (SourceText statement : request.statements()) {
      long before = reply.position();
      try {
        reply.write(separator);
        writeResult(reply, request, statement, session);
      } catch (TarnException failure) {
        // The results so far say which statements have happened.
        Refusal refusal = refusal(failure);
        reply.rewind(before);
        reply.write("],\"error\":" + Json.MAPPER.writeValueAsString(refusal.detail()) + "}\n");
        if (reply.hasStarted()) {
          reply.flush();
          throw refusal;
        }
        exchange.setStatus(refusal);
        return;
      }
      separator = ",";
    }
    reply.write("]}\n");
  }

  private static void writeResult(
      Reply reply, SqlRequest request, SourceText statement, Sessions.Lease session)
      throws IOException {
    long start = System.nanoTime();
    try (Result result = execute(request, statement, session);
        JsonGenerator json = Json.MAPPER.createGenerator(reply)) {
      json.writeStartObject();
      json.writeStringField("command", result.command());
      if (result.hasRows()) {
        json.writeObjectField("columns", result.columns());
        FirstRows rows = new FirstRows(result, request.maxRows());
        writeRows(json, rows, new JsonValues(session.cells()));
        json.writeNumberField("row_count", rows.count());
        json.writeBooleanField("truncated", rows.isTruncated());
        json.writeObjectField("views", result.views());
      }
      if (result.changedRows().isPresent()) {
        json.writeNumberField("changed_rows", result.changedRows().getAsLong());
      }
      json.writeObjectField("notices", session.notices());
      json.writeNumberField(
          "elapsed_ms", TimeUnit.NANOSECONDS.toMicros(System.nanoTime() - start) / 1000.0);
    }
  }

  private static void writeRows(JsonGenerator json, Rows rows, JsonValues values)
      throws IOException {
    int width = rows.columns().size();
    json.writeArrayFieldStart("rows");
    while (rows.next()) {
      json.writeStartArray();
      for (int column = 0; column < width; column++) {
        values.write(json, rows.value(column));
      }
      json.writeEndArray();
    }
    json.writeEndArray();
  }

  /** As {@code tarn sql --format csv} prints them: each result with its header. */
  private static void writeCsv(Exchange exchange, SqlRequest request, Sessions.Lease session)
      throws IOException {
    Reply reply = exchange.reply("text/csv; charset=utf-8");
    for (SourceText statement : request.statements()) {
      try (Result result = execute(request, statement, session);
          Writer text = reply.text()) {
        if (result.hasRows()) {
          new CsvWriter(session.cells(), text).write(new FirstRows(result, request.maxRows()));
        }
      } catch (TarnException failure) {
        throw refusal(failure);
      }
    }
  }

  private static Result execute(SqlRequest request, SourceText statement, Sessions.Lease session) {
    List<String> values = request.values();
    return values == null ? session.execute(statement) : session.execute(statement.text(), values);
  }

  /** A missing table is a fault of the statement, and not of the URL. */
  private static Refusal refusal(TarnException failure) {
    Refusal refusal = Refusal.of(failure);
    return refusal.status() == 404 || refusal.status() == 410 ? new Refusal(400, failure) : refusal;
  }
}
