package dev.tarn.duckdb.syntax;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import dev.tarn.core.type.Values;
import dev.tarn.duckdb.DuckConnection;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** DuckDB's own parser and printer, so that Tarn reads a query exactly as it will run. */
public final class SqlParser {
  // DuckDB allows expressions 1,000 deep, and each takes a few levels of JSON.
  private static final int JSON_DEPTH = 10_000;

  static final ObjectMapper JSON =
      new ObjectMapper(
          JsonFactory.builder()
              .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
              .streamReadConstraints(
                  StreamReadConstraints.builder()
                      .maxNestingDepth(JSON_DEPTH)
                      .maxStringLength(Integer.MAX_VALUE)
                      .build())
              .streamWriteConstraints(
                  StreamWriteConstraints.builder().maxNestingDepth(JSON_DEPTH).build())
              .build());

  private static final Pattern PIVOT =
      Pattern.compile(
          "(?is)(?:\\s|\\(|--[^\\n]*+|/\\*.*?\\*/)*+(?:pivot|(?:select|with|from)\\b.*\\bpivot).*");

  private static final Translations TRANSLATIONS = new Translations();

  private final DuckConnection connection;

  public SqlParser(DuckConnection connection) {
    this.connection = connection;
  }

  /**
   * Parses one query, and refuses any other statement. Empty for a PIVOT whose columns depend on
   * the data, which has no tree.
   */
  public Optional<QueryTree> parse(String sql) {
    JsonNode parsed = read(translate("json_serialize_sql", sql));
    if (parsed.path("error_type").asText().equals("parser")) {
      // Preparing fails too, with a message that points at the place.
      connection.describe(sql);
    }
    if (parsed.path("error").asBoolean() && PIVOT.matcher(sql).matches()) {
      return Optional.empty();
    }
    if (parsed.path("statements").size() != 1) {
      throw notAQuery();
    }
    return Optional.of(
        new QueryTree(this, (ObjectNode) parsed.get("statements").get(0).get("node")));
  }

  /** Parses a query that must have a tree. */
  public QueryTree tree(String sql) {
    return parse(sql)
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.NOT_SUPPORTED,
                    "A PIVOT's columns must be fixed here: list them, as in ON year IN (2025, 2026)"));
  }

  /** Writes a name for a query, in quotes only if it needs them. */
  public UnaryOperator<String> identifiers() {
    Set<?> reserved =
        Set.copyOf(
            (List<?>)
                requireNonNull(
                    connection.value(
                        "SELECT list(keyword_name) FROM duckdb_keywords() WHERE keyword_category <> 'unreserved'")));
    return name ->
        name.matches("[A-Za-z_]\\w*") && !reserved.contains(Names.fold(name))
            ? name
            : Names.quote(name);
  }

  static TarnException notAQuery() {
    return new TarnException(
        ErrorCode.NOT_SUPPORTED,
        "This is neither a query nor one of Tarn's statements: see docs/sql.md for those");
  }

  String print(JsonNode queryNode) {
    ObjectNode root = JSON.createObjectNode().put("error", false);
    root.putArray("statements").addObject().set("node", queryNode);
    return translate("json_deserialize_sql", write(root));
  }

  private String translate(String function, String text) {
    return TRANSLATIONS.of(
        "SELECT " + function + "(" + Values.quote(text) + ")",
        call -> (String) requireNonNull(connection.value(call)));
  }

  String printExpression(JsonNode expression) {
    ObjectNode select = JSON.createObjectNode().put("type", "SELECT_NODE");
    select.putObject("cte_map");
    select.putArray("select_list").add(expression.<ObjectNode>deepCopy().put("alias", ""));
    select.putObject("from_table").put("type", "EMPTY");
    select.put("aggregate_handling", "STANDARD_HANDLING");
    return print(select).substring("SELECT ".length());
  }

  private static String write(JsonNode node) {
    try {
      return JSON.writeValueAsString(node);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  static JsonNode read(@Nullable Object json) {
    try {
      return JSON.readTree((String) requireNonNull(json));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  static List<String> strings(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).toList();
  }
}
