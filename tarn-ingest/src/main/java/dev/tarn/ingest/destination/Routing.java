package dev.tarn.ingest.destination;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Store;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.ingest.changelog.Change;
import dev.tarn.ingest.changelog.SourceTable;
import dev.tarn.ingest.expression.Expression;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.record.RecordException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decides which table a change goes to. */
public final class Routing {
  /** The state entry that says which source schema or database a table was named after. */
  static final String ORIGIN = "ingest.origin";

  private static final String PART = "(\"(?:[^\"]|\"\")++\"|`[^`]++`|[^.\"`]++)";
  private static final Pattern NAME = Pattern.compile("(?:impala::)?(?:" + PART + "\\.)?" + PART);
  private static final int MAX_CACHED_NAMES = 10_000;

  private final Targets targets;
  private final Store store;
  private final IngestOptions options;
  private final @Nullable TableName literal;
  private final @Nullable Expression template;
  private final Map<String, TableName> computed = new HashMap<>();
  private final Map<SourceTable, TableName> named = new HashMap<>();

  private final Map<TableName, String> origins = new HashMap<>();

  Routing(Targets targets, IngestOptions options) {
    this.targets = targets;
    this.store = targets.store();
    this.options = options;
    String table = options.table().orElse(null);
    boolean expression = table != null && Expression.isExpression(table);
    this.template =
        table != null && expression ? new Expression(table, options.parameters()) : null;
    this.literal =
        table == null || expression
            ? null
            : targets.inCluster(table).orElseGet(() -> literal(table));
  }

  /** Reads the name that {@code --table} gives. */
  public static TableName literal(String text) {
    return parse(text)
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.INVALID_OPTION,
                    "--table cannot be '%s': give a name like orders or shop.orders",
                    text));
  }

  private static Optional<TableName> parse(String text) {
    Matcher name = NAME.matcher(text.strip());
    if (!name.matches()) {
      return Optional.empty();
    }
    String schema = name.group(1) == null ? TableName.DEFAULT_SCHEMA : unquote(name.group(1));
    // Impala calls the default schema "default".
    boolean impalaDefault = text.startsWith("impala::") && Names.same(schema, "default");
    return Optional.of(
        new TableName(impalaDefault ? TableName.DEFAULT_SCHEMA : schema, unquote(name.group(2))));
  }

  private static String unquote(String part) {
    return part.startsWith("\"") || part.startsWith("`")
        ? part.substring(1, part.length() - 1).replace("\"\"", "\"")
        : part;
  }

  /** The table that every change goes to, if there is just one. */
  @Nullable TableName literal() {
    return literal;
  }

  TableName tableOf(Change change) {
    if (literal != null) {
      return literal;
    }
    if (template != null) {
      return compute(template, change);
    }
    SourceTable source = change.table();
    if (source == null) {
      throw new RecordException(
          ErrorCode.TABLE_NOT_FOUND, "The record names no table: give one with --table");
    }
    return named.computeIfAbsent(
        source, table -> targets.inCluster(table.name()).orElseGet(() -> resolve(table)));
  }

  /** What a table's commits must record, so that no other source table is given its name. */
  Map<String, String> state(TableName table) {
    String origin = origins.get(table);
    return origin == null ? Map.of() : Map.of(ORIGIN, origin);
  }

  private TableName compute(Expression expression, Change change) {
    if (computed.size() == MAX_CACHED_NAMES) {
      computed.clear();
    }
    return computed.computeIfAbsent(
        Objects.toString(expression.evaluate(change), ""),
        text ->
            targets
                .inCluster(text)
                .or(() -> parse(text))
                .orElseThrow(
                    () ->
                        new RecordException(
                            ErrorCode.TABLE_NOT_FOUND,
                            "%s gives '%s', which is not a table name",
                            expression,
                            text)));
  }

  /**
   * A source's schemas stay schemas. Its database is left out of the name, unless the warehouse has
   * a schema like it or another database's table already has the name.
   */
  private TableName resolve(SourceTable source) {
    TableName bare = TableName.of(source.name());
    if (source.namespace().isEmpty()) {
      return bare;
    }
    TableName qualified = new TableName(source.namespace(), source.name());
    String origin = origins.containsKey(bare) ? origins.get(bare) : storedOrigin(bare);
    boolean own = qualified.schema().equals(origin);
    if (!qualified.equals(bare) && !own) {
      boolean createsThere =
          options.create()
              && (source.inSchema()
                  || (store.schemas().contains(qualified.schema()) && store.table(bare).isEmpty()));
      if (origin != null || createsThere || store.table(qualified).isPresent()) {
        return qualified;
      }
    }
    origins.put(bare, qualified.schema());
    return bare;
  }

  private @Nullable String storedOrigin(TableName name) {
    return store.table(name).map(table -> table.state().get(ORIGIN)).orElse(null);
  }
}
