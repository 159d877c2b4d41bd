package dev.tarn.server.api;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.Rows;
import dev.tarn.engine.text.JsonValues;
import dev.tarn.server.http.Exchange;
import dev.tarn.server.http.Json;
import dev.tarn.server.http.Refusal;
import dev.tarn.server.http.Reply;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Writes a table's changes as lines of JSON, or as server-sent events. */
final class ChangeStream {
  private final Reply reply;
  private final boolean events;

  ChangeStream(Exchange exchange) {
    this.events = exchange.accepts("text/event-stream");
    this.reply = exchange.reply(events ? "text/event-stream" : "application/x-ndjson");
    // Asks a proxy to pass each line on as it comes.
    exchange.setHeader("X-Accel-Buffering", "no");
  }

  /** The last column of the rows is the kind of change. Returns how many there were. */
  long changes(Rows rows, JsonValues values) throws IOException {
    List<ResultColumn> columns = rows.columns();
    int kind = columns.size() - 1;
    long count = 0;
    for (; rows.next(); count++) {
      reply.write(events ? "data: " : "");
      try (JsonGenerator json = Json.MAPPER.createGenerator(reply)) {
        json.writeStartObject();
        json.writeStringField("change", (String) rows.value(kind));
        json.writeObjectFieldStart("row");
        for (int column = 0; column < kind; column++) {
          json.writeFieldName(columns.get(column).name());
          values.write(json, rows.value(column));
        }
      }
      endLine();
    }
    return count;
  }

  /** Says that the changes so far add up to this version, and sends them. */
  void reached(long version) throws IOException {
    reply.write((events ? "id: " + version + "\ndata: " : "") + "{\"version\":" + version + "}");
    endLine();
    reply.flush();
  }

  /** Once the stream has started, its last line is the only place for a failure. */
  void fail(Refusal refusal) throws IOException {
    if (reply.hasStarted()) {
      reply.write(events ? "data: " : "");
      reply.write(Json.MAPPER.writeValueAsString(Map.of("error", refusal.detail())));
      endLine();
      reply.flush();
    }
  }

  private void endLine() throws IOException {
    reply.write(events ? "\n\n" : "\n");
  }
}
