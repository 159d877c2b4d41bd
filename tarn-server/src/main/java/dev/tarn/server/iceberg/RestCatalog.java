package dev.tarn.server.iceberg;

import static dev.tarn.engine.account.Role.READER;

import com.fasterxml.jackson.databind.util.RawValue;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.IcebergMetadata;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.engine.view.AnalyticalViews;
import dev.tarn.server.http.Exchange;
import dev.tarn.server.http.Logins;
import dev.tarn.server.http.Refusal;
import dev.tarn.server.http.Routes;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Iceberg's REST catalog protocol, for reading. A schema is a namespace of one level. */
public final class RestCatalog implements AutoCloseable {
  private static final String ROOT = "/iceberg";
  private static final String NAMESPACES = ROOT + "/v1/namespaces";
  private static final String NAMESPACE = NAMESPACES + "/{namespace}";
  private static final String TABLES = NAMESPACE + "/tables";
  private static final String TABLE = TABLES + "/{table}";

  /** A client that knows this list refuses all else by itself. */
  private static final List<String> ENDPOINTS =
      Stream.of(
              "GET " + NAMESPACES,
              "GET " + NAMESPACE,
              "HEAD " + NAMESPACE,
              "GET " + TABLES,
              "GET " + TABLE,
              "HEAD " + TABLE)
          .map(endpoint -> endpoint.replace(ROOT + "/v1", "/v1/{prefix}"))
          .toList();

  private final Store store;
  private final Logins logins;
  private final Publisher publisher = new Publisher();

  record Identifier(List<String> namespace, String name) {}

  record Failure(String message, String type, int code) {}

  public RestCatalog(Store store, Logins logins) {
    this.store = store;
    this.logins = logins;
  }

  public void addTo(Routes routes) {
    routes.describeFailures(ROOT + "/", RestCatalog::describe);
    routes.addOpen("POST", ROOT + "/v1/oauth/tokens", new TokenEndpoint(logins));
    routes.add("GET", ROOT + "/v1/config", READER, RestCatalog::config);
    routes.add("GET", NAMESPACES, READER, this::namespaces);
    routes.add("GET", NAMESPACE, READER, this::namespace);
    routes.add("HEAD", NAMESPACE, READER, exchange -> exists(exchange, this::schema));
    routes.add("GET", TABLES, READER, this::tables);
    routes.add("GET", TABLE, READER, this::load);
    routes.add("HEAD", TABLE, READER, exchange -> exists(exchange, this::table));
    // Older clients do not look at the list of endpoints.
    routes.add("POST", TABLE + "/metrics", READER, exchange -> exchange.setStatus(204));
    for (String path :
        List.of(
            NAMESPACES,
            NAMESPACE + "/properties",
            NAMESPACE + "/register",
            TABLES,
            TABLE,
            ROOT + "/v1/tables/rename",
            ROOT + "/v1/transactions/commit")) {
      routes.add("POST", path, READER, RestCatalog::refuseChange);
    }
    routes.add("DELETE", NAMESPACE, READER, RestCatalog::refuseChange);
    routes.add("DELETE", TABLE, READER, RestCatalog::refuseChange);
  }

  @Override
  public void close() {
    publisher.close();
  }

  private static void config(Exchange exchange) throws IOException {
    exchange.sendJson(Map.of("defaults", Map.of(), "overrides", Map.of(), "endpoints", ENDPOINTS));
  }

  private void namespaces(Exchange exchange) throws IOException {
    String parent = exchange.anyParameters().text("parent").orElse("");
    if (!parent.isEmpty()) {
      schema(parent);
    }
    List<String> schemas = parent.isEmpty() ? store.schemas() : List.of();
    exchange.sendJson(Map.of("namespaces", schemas.stream().map(List::of).toList()));
  }

  private void namespace(Exchange exchange) throws IOException {
    exchange.sendJson(Map.of("namespace", List.of(schema(exchange)), "properties", Map.of()));
  }

  private void tables(Exchange exchange) throws IOException {
    String schema = schema(exchange);
    List<Identifier> tables =
        store.tables().stream()
            .filter(table -> table.name().schema().equals(schema) && isOffered(table))
            .map(table -> new Identifier(List.of(schema), table.name().name()))
            .toList();
    exchange.sendJson(Map.of("identifiers", tables));
  }

  private void load(Exchange exchange) throws IOException {
    Table table = table(exchange);
    IcebergMetadata metadata = publisher.metadata(table).orElseThrow(() -> noTable(table.name()));
    exchange.sendJson(
        Map.of(
            "metadata-location", metadata.location(),
            "metadata", new RawValue(metadata.json()),
            "config", metadata.clientConfig()));
  }

  private static void exists(Exchange exchange, Consumer<Exchange> find) {
    find.accept(exchange);
    exchange.setStatus(204);
  }

  @CanIgnoreReturnValue
  private String schema(Exchange exchange) {
    return schema(exchange.path("namespace"));
  }

  @CanIgnoreReturnValue
  private String schema(String namespace) {
    List<String> schemas = store.schemas();
    return spellings(namespace)
        .filter(schemas::contains)
        .findFirst()
        .orElseThrow(
            () ->
                new TarnException(ErrorCode.SCHEMA_NOT_FOUND, "There is no schema %s", namespace));
  }

  @CanIgnoreReturnValue
  private Table table(Exchange exchange) {
    String namespace = exchange.path("namespace");
    String name = exchange.path("table");
    return spellings(namespace)
        .flatMap(schema -> spellings(name).map(table -> new TableName(schema, table)))
        .flatMap(spelled -> store.table(spelled).stream())
        .findFirst()
        .filter(RestCatalog::isOffered)
        .orElseThrow(() -> noTable(new TableName(namespace, name)));
  }

  /** Iceberg's Java client writes a space in a path as a plus. */
  private static Stream<String> spellings(String name) {
    return Stream.of(name, name.replace('+', ' ')).map(Names::fold).distinct();
  }

  /** An analytical view's table holds partial results, which would mislead another engine. */
  private static boolean isOffered(Table table) {
    return !AnalyticalViews.isView(table) && table.icebergMetadata().isPresent();
  }

  private static TarnException noTable(TableName name) {
    return new TarnException(
        ErrorCode.TABLE_NOT_FOUND,
        "There is no Iceberg table %s. Views and Kudu tables are read through SQL",
        name);
  }

  private static void refuseChange(Exchange exchange) {
    throw new Refusal(
        403,
        ErrorCode.NOT_SUPPORTED,
        "This catalog is read-only: change tables through Tarn's SQL or ingest");
  }

  private static Object describe(Refusal refusal) {
    String type =
        switch (refusal.error().code()) {
          case SCHEMA_NOT_FOUND -> "NoSuchNamespaceException";
          case TABLE_NOT_FOUND -> "NoSuchTableException";
          case AUTHENTICATION_FAILED -> "NotAuthorizedException";
          case PERMISSION_DENIED, NOT_SUPPORTED -> "ForbiddenException";
          default -> refusal.error().code().name();
        };
    return Map.of("error", new Failure(refusal.error().getMessage(), type, refusal.status()));
  }
}
