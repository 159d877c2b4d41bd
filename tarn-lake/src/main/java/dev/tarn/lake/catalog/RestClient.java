package dev.tarn.lake.catalog;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.io.WarehouseFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SessionCatalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.apache.iceberg.rest.RESTUtil;

/** An Iceberg REST catalog's calls, with failures that users can read. Safe for many threads. */
final class RestClient implements AutoCloseable {
  private final SessionCatalog.SessionContext session = SessionCatalog.SessionContext.createEmpty();
  private final String uri;
  private final RESTSessionCatalog client;

  RestClient(WarehouseFiles files, Settings settings) {
    Map<String, String> properties = new HashMap<>();
    properties.put("rest-metrics-reporting-enabled", "false");
    properties.put("rest.client.max-retries", "2");
    properties.put("rest.client.connection-timeout-ms", "10000");
    properties.put("rest.client.socket-timeout-ms", "120000");
    properties.putAll(settings.under("catalog"));
    this.uri = CatalogKind.withoutSecrets(settings.get(CatalogKind.URI_KEY).orElseThrow());
    // Left to itself, the client would build a FileIO as the server says, with the cloud's own
    // search for credentials.
    this.client =
        new RESTSessionCatalog(
            config ->
                HTTPClient.builder(config)
                    .uri(config.get("uri"))
                    .withHeaders(RESTUtil.configHeaders(config))
                    .build(),
            (context, config) -> TableFolder.anywhere(files));
    try {
      run((catalog, context) -> catalog.initialize("tarn", properties));
    } catch (TarnException e) {
      close();
      throw e;
    }
  }

  <T> T call(BiFunction<RESTSessionCatalog, SessionCatalog.SessionContext, T> request) {
    try {
      return request.apply(client, session);
    } catch (TarnException e) {
      throw e;
    } catch (RuntimeException e) {
      throw failure(e);
    }
  }

  void run(BiConsumer<RESTSessionCatalog, SessionCatalog.SessionContext> request) {
    call(
        (catalog, context) -> {
          request.accept(catalog, context);
          return true;
        });
  }

  /** Whether the server answered a call with this refusal. */
  static boolean is(TarnException failure, Class<? extends RuntimeException> refusal) {
    return refusal.isInstance(failure.getCause());
  }

  /** A table's current metadata, and the means to commit to it. */
  Optional<TableOperations> load(TableIdentifier table) {
    try {
      // A name such as "files" can also stand for a view of another table's metadata.
      return call((catalog, context) -> catalog.loadTable(context, table))
              instanceof BaseTable found
          ? Optional.of(found.operations())
          : Optional.empty();
    } catch (TarnException e) {
      if (is(e, NoSuchTableException.class) || is(e, NoSuchNamespaceException.class)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** Makes a namespace, and says whether it is new. */
  @CanIgnoreReturnValue
  boolean createNamespace(Namespace namespace) {
    try {
      run((catalog, context) -> catalog.createNamespace(context, namespace, new HashMap<>()));
      return true;
    } catch (TarnException e) {
      if (is(e, AlreadyExistsException.class)) {
        return false;
      }
      throw e;
    }
  }

  /** Whether the server has said that it did not do what was asked. */
  static boolean isRefusal(TarnException failure) {
    return Stream.of(
            CommitFailedException.class,
            AlreadyExistsException.class,
            BadRequestException.class,
            IllegalArgumentException.class,
            NotAuthorizedException.class,
            ForbiddenException.class,
            NoSuchTableException.class,
            NoSuchNamespaceException.class,
            UnsupportedOperationException.class)
        .anyMatch(refusal -> refusal.isInstance(failure.getCause()));
  }

  private TarnException failure(RuntimeException cause) {
    boolean denied = cause instanceof NotAuthorizedException || cause instanceof ForbiddenException;
    Throwable reason = cause.getCause() instanceof IOException io ? io : cause;
    return new TarnException(
        denied ? ErrorCode.PERMISSION_DENIED : ErrorCode.STORE_UNAVAILABLE,
        cause,
        "Cannot use the catalog %s (%s): %s",
        uri,
        reason.getMessage(),
        denied
            ? "check catalog.token or catalog.credential, and what it is allowed"
            : "check the catalog settings, the server and the network");
  }

  @Override
  public void close() {
    try {
      client.close();
    } catch (IOException e) {
      throw failure(new UncheckedIOException(e));
    }
  }
}
