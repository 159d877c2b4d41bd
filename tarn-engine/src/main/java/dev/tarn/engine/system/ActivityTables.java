package dev.tarn.engine.system;

import static dev.tarn.engine.context.Outcome.row;
import static dev.tarn.engine.system.SystemTable.time;
import static java.util.stream.Collectors.joining;

import dev.tarn.core.store.QueryLog;
import dev.tarn.core.store.Store;
import dev.tarn.engine.account.Accounts;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The {@code sys} tables about who uses the warehouse, and how that goes. */
final class ActivityTables {
  private ActivityTables() {}

  static SystemTable queries(QueryHistory history, Predicate<QueryLog.Entry> visible) {
    return new SystemTable(
        "started_at TIMESTAMPTZ, sql STRING, elapsed_ms DOUBLE, view_name STRING,"
            + " row_count BIGINT, error_code STRING, schema_name STRING, user_name STRING",
        () -> history.log().entries().stream().filter(visible).map(ActivityTables::describe));
  }

  static SystemTable errors(Store store) {
    return new SystemTable(
        "table_name STRING, source STRING, line BIGINT, code STRING, message STRING,"
            + " record STRING, recorded_at TIMESTAMPTZ",
        () ->
            store.errors().records().stream()
                .map(
                    error ->
                        row(
                            error.table(),
                            error.source(),
                            error.line(),
                            error.code(),
                            error.message(),
                            error.record(),
                            time(error.at()))));
  }

  static SystemTable caches(Store store) {
    return new SystemTable(
        "name STRING, hits BIGINT, misses BIGINT, entries BIGINT, size_bytes BIGINT, max_bytes BIGINT",
        () ->
            store.caches().stream()
                .map(
                    cache ->
                        row(
                            cache.name(),
                            cache.hits(),
                            cache.misses(),
                            cache.entries(),
                            cache.sizeBytes(),
                            cache.maxBytes())));
  }

  static SystemTable users(Supplier<Accounts> accounts) {
    return new SystemTable(
        "name STRING, role STRING, created_at TIMESTAMPTZ",
        () ->
            accounts.get().all().stream()
                .map(user -> row(user.name(), user.role().word(), time(user.createdAt()))));
  }

  private static List<@Nullable Object> describe(QueryLog.Entry query) {
    return row(
        time(query.startedAt()),
        query.sql(),
        query.elapsedMillis(),
        query.views().isEmpty()
            ? null
            : query.views().values().stream().sorted().collect(joining(", ")),
        query.rowCount(),
        query.errorCode(),
        query.schema(),
        query.user());
  }
}
