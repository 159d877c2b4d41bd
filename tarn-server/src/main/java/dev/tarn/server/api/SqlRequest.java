package dev.tarn.server.api;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.core.type.Values;
import dev.tarn.engine.parse.SourceText;
import dev.tarn.engine.parse.StatementSplitter;
import dev.tarn.server.http.Exchange;
import dev.tarn.server.http.Json;
import dev.tarn.server.http.Parameters;
import dev.tarn.server.http.Refusal;
import dev.tarn.server.http.SizeLimit;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a client asks to run.
 *
 * @param values the parameters as SQL; null if none were sent
 * @param id the client's name for the request, by which it can cancel it
 */
record SqlRequest(
    List<SourceText> statements,
    @Nullable List<String> values,
    long maxRows,
    boolean csv,
    @Nullable String id) {

  private static final int MOST_DECIMAL_DIGITS = 38;

  static SqlRequest read(Exchange exchange, SizeLimit limit) throws IOException {
    Parameters query = exchange.parameters(List.of("format", "max_rows", "id"));
    String format = query.text("format").orElse(exchange.accepts("text/csv") ? "csv" : "json");
    if (!format.equals("json") && !format.equals("csv")) {
      throw Refusal.badRequest("format cannot be '%s': use json or csv", format);
    }
    String sql = exchange.text(limit);
    List<String> values = null;
    // No statement starts with a brace, and curl sends JSON as a form unless told otherwise.
    if (exchange.contentType().equals(Json.TYPE) || sql.stripLeading().startsWith("{")) {
      JsonNode body = Json.object(sql, List.of("sql", "parameters"));
      JsonNode parameters = body.path("parameters");
      if (!body.path("sql").isTextual()
          || (body.hasNonNull("parameters") && !parameters.isArray())) {
        throw Refusal.badRequest("Give \"sql\" as a string, and any \"parameters\" as an array");
      }
      sql = body.path("sql").asText();
      values =
          parameters.isEmpty() ? null : parameters.valueStream().map(SqlRequest::literal).toList();
    }
    List<SourceText> statements = StatementSplitter.split(sql);
    if (statements.isEmpty()) {
      throw Refusal.badRequest("The request holds no statement: send SQL as its body");
    }
    if (values != null && statements.size() > 1) {
      throw Refusal.badRequest("Parameters go with one statement, and the request holds several");
    }
    return new SqlRequest(
        statements,
        values,
        query.count("max_rows").orElse(Long.MAX_VALUE),
        format.equals("csv"),
        query.text("id").orElse(null));
  }

  private static String literal(JsonNode value) {
    if (value.isArray()) {
      return value.valueStream().map(SqlRequest::literal).collect(joining(", ", "[", "]"));
    }
    if (value.isTextual() || value.isObject()) {
      return Values.quote(value.isTextual() ? value.asText() : value.toString());
    }
    // With an exponent, which Java gives to 0.0000001, DuckDB would take it for a double.
    if (value.isBigDecimal() && Math.abs(value.decimalValue().scale()) <= MOST_DECIMAL_DIGITS) {
      return value.decimalValue().toPlainString();
    }
    return value.asText();
  }
}
