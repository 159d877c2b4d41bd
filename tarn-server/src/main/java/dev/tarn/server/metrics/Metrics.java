package dev.tarn.server.metrics;

import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.StoredFile;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableVersion;
import dev.tarn.server.http.Exchange;
import dev.tarn.server.http.HttpListener;
import dev.tarn.server.jobs.Jobs;
import dev.tarn.server.jobs.PipelineStatus;
import dev.tarn.server.jobs.RefreshStatus;
import dev.tarn.server.postgres.PostgresServer;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.CounterWithCallback;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.instrumentation.jvm.JvmMetrics;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The server's figures, in Prometheus's format. Most are read from their owners at each scrape. */
public final class Metrics implements HttpListener.Observer {
  private final PrometheusRegistry registry = new PrometheusRegistry();
  private final Histogram requests =
      Histogram.builder()
          .name("tarn_http_request_seconds")
          .help("How long HTTP requests took")
          .labelNames("route", "status")
          .classicOnly()
          .withoutExemplars()
          .register(registry);
  private final Counter posted =
      Counter.builder()
          .name("tarn_posted_changes_total")
          .help("Changes committed by posts")
          .withoutExemplars()
          .register(registry);

  private final Store store;
  private volatile List<TableFigures> tables = List.of();

  private record TableFigures(String name, long rows, long version, long files, long bytes) {}

  /** A family of figures with one label. */
  private record Family<T>(String label, Supplier<List<T>> members, Function<T, String> name) {
    void each(Function<T, @Nullable Number> figure, BiConsumer<Double, String> use) {
      // Two tables can share a name that has a dot, and Prometheus takes each label once.
      Set<String> seen = new HashSet<>();
      for (T member : members.get()) {
        Number value = figure.apply(member);
        if (value != null && seen.add(name.apply(member))) {
          use.accept(value.doubleValue(), name.apply(member));
        }
      }
    }
  }

  public Metrics(Store store, Jobs jobs, PostgresServer postgres) {
    this.store = store;
    JvmMetrics.builder().register(registry);
    gauge("tarn_failing_jobs", "Background jobs whose last attempt failed", jobs::failingCount);
    gauge("tarn_postgres_connections", "Open Postgres connections", postgres::connections);
    counter("tarn_postgres_statements_total", "Statements run over Postgres", postgres::statements);
    counter("tarn_postgres_failures_total", "Statements that failed", postgres::failures);

    Family<PipelineStatus> pipelines =
        new Family<>("pipeline", jobs.pipelines()::statuses, PipelineStatus::name);
    counter("tarn_pipeline_changes_total", "Changes committed", pipelines, PipelineStatus::changes);
    counter(
        "tarn_pipeline_error_records_total",
        "Records set aside",
        pipelines,
        PipelineStatus::errorRecords);
    counter(
        "tarn_pipeline_failures_total", "Runs that failed", pipelines, PipelineStatus::failures);
    gauge(
        "tarn_pipeline_lag_seconds",
        "How far it is behind its source",
        pipelines,
        PipelineStatus::lagSeconds);

    Family<RefreshStatus> views =
        new Family<>("view", jobs.refresher()::statuses, RefreshStatus::view);
    counter("tarn_view_refreshes_total", "Background refreshes", views, RefreshStatus::refreshes);
    counter(
        "tarn_view_refresh_failures_total",
        "Refreshes that failed",
        views,
        RefreshStatus::failures);
    gauge(
        "tarn_view_lag_seconds",
        "How far it is behind its tables",
        views,
        RefreshStatus::lagSeconds);
    gauge(
        "tarn_view_refresh_seconds",
        "How long the last refresh took",
        views,
        RefreshStatus::lastRefreshSeconds);
    Family<Map.Entry<String, Long>> hits = new Family<>("view", this::viewHits, Map.Entry::getKey);
    counter("tarn_view_hits_total", "Queries answered", hits, Map.Entry::getValue);

    Family<TableFigures> stored = new Family<>("table", () -> tables, TableFigures::name);
    gauge("tarn_table_rows", "Rows", stored, TableFigures::rows);
    gauge("tarn_table_version", "The latest commit's number", stored, TableFigures::version);
    gauge("tarn_table_files", "Data and delete files", stored, TableFigures::files);
    gauge("tarn_table_bytes", "The size of those files", stored, TableFigures::bytes);
  }

  @Override
  public void answered(String route, int status, Duration elapsed) {
    requests.labelValues(route, Integer.toString(status)).observe(elapsed.toNanos() / 1e9);
  }

  public void posted(long changes) {
    posted.inc(changes);
  }

  public void scrape(Exchange exchange) throws IOException {
    tables = store.tables().stream().flatMap(Metrics::figures).toList();
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    PrometheusTextFormatWriter.create().write(text, registry.scrape());
    text.writeTo(exchange.reply(PrometheusTextFormatWriter.CONTENT_TYPE));
  }

  private static Stream<TableFigures> figures(Table table) {
    try (TableVersion version = table.current()) {
      List<StoredFile> files = version.files();
      return Stream.of(
          new TableFigures(
              table.name().toString(),
              version.rowCount(),
              version.number(),
              files.size(),
              files.stream().mapToLong(StoredFile::sizeBytes).sum()));
    } catch (TarnException unreadable) {
      // The other figures matter most when one table is in trouble.
      return Stream.empty();
    }
  }

  private List<Map.Entry<String, Long>> viewHits() {
    Map<String, Long> byId = store.queries().viewHits();
    return store.tables().stream()
        .filter(table -> byId.containsKey(table.id()))
        .map(table -> Map.entry(table.name().toString(), byId.getOrDefault(table.id(), 0L)))
        .toList();
  }

  private void gauge(String name, String help, DoubleSupplier figure) {
    GaugeWithCallback.builder()
        .name(name)
        .help(help)
        .callback(report -> report.call(figure.getAsDouble()))
        .register(registry);
  }

  private void counter(String name, String help, DoubleSupplier figure) {
    CounterWithCallback.builder()
        .name(name)
        .help(help)
        .callback(report -> report.call(figure.getAsDouble()))
        .register(registry);
  }

  private <T> void gauge(
      String name, String help, Family<T> family, Function<T, @Nullable Number> figure) {
    GaugeWithCallback.builder()
        .name(name)
        .help(help)
        .labelNames(family.label())
        .callback(report -> family.each(figure, report::call))
        .register(registry);
  }

  private <T> void counter(
      String name, String help, Family<T> family, Function<T, @Nullable Number> figure) {
    CounterWithCallback.builder()
        .name(name)
        .help(help)
        .labelNames(family.label())
        .callback(report -> family.each(figure, report::call))
        .register(registry);
  }
}
