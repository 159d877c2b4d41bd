package dev.tarn.server.api;

import static dev.tarn.engine.account.Role.READER;
import static dev.tarn.engine.account.Role.WRITER;

import dev.tarn.core.store.Store;
import dev.tarn.server.http.Exchange;
import dev.tarn.server.http.HttpOptions;
import dev.tarn.server.http.Logins;
import dev.tarn.server.http.Resource;
import dev.tarn.server.http.Routes;
import dev.tarn.server.jobs.Jobs;
import dev.tarn.server.metrics.Metrics;
import java.io.IOException;

/** The requests under {@code /api}, and health and metrics. openapi.json describes each. */
public record Api(
    Store store,
    Sessions sessions,
    Logins logins,
    Jobs jobs,
    Metrics metrics,
    HttpOptions options) {

  /** A failing job leaves the server able to answer, so a load balancer should keep it. */
  record Health(String status, long failingJobs) {}

  public void addTo(Routes routes) {
    SqlEndpoint sql = new SqlEndpoint(sessions, options.sqlSize());
    routes.add("POST", "/api/sql", READER, sql::run);
    routes.add("DELETE", "/api/sql/{id}", READER, sql::cancel);

    RecordsEndpoint records = new RecordsEndpoint(store, options, metrics::posted);
    routes.add("POST", "/api/records", WRITER, records::post);

    ChangesEndpoint changes = new ChangesEndpoint(store, sessions, logins, options);
    routes.add("GET", "/api/tables/{table}/changes", READER, changes::follow);

    Overview overview = new Overview(store, sessions, jobs);
    routes.add("GET", "/api/tables", READER, overview::tables);
    routes.add("GET", "/api/tables/{table}", READER, overview::table);
    routes.add("GET", "/api/views", READER, overview::views);
    routes.add("GET", "/api/pipelines", READER, overview::pipelines);

    ErrorsEndpoint errors = new ErrorsEndpoint(store, jobs.pipelines());
    routes.add("GET", "/api/errors", READER, errors::list);
    routes.add("POST", "/api/errors/replay", WRITER, errors::replay);
    routes.add("POST", "/api/errors/discard", WRITER, errors::discard);

    SignIn signIn = new SignIn(logins);
    routes.add("POST", "/api/token", READER, signIn::start);
    routes.add("DELETE", "/api/token", READER, signIn::end);

    routes.addOpen("GET", "/api/openapi.json", new Resource(Api.class, "openapi.json"));
    routes.addOpen("GET", "/health", this::health);
    routes.add("GET", "/metrics", READER, metrics::scrape);
  }

  private void health(Exchange exchange) throws IOException {
    // Fails if the catalog cannot be read.
    store.catalogVersion();
    long failing = jobs.failingCount();
    exchange.sendJson(new Health(failing == 0 ? "ok" : "degraded", failing));
  }
}
