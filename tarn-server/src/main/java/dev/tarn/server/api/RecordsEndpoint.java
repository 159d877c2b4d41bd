package dev.tarn.server.api;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.store.Store;
import dev.tarn.core.table.Names;
import dev.tarn.ingest.Ingestion;
import dev.tarn.ingest.Receipt;
import dev.tarn.ingest.Summary;
import dev.tarn.ingest.option.Option;
import dev.tarn.ingest.option.OptionValues;
import dev.tarn.server.http.Exchange;
import dev.tarn.server.http.Gate;
import dev.tarn.server.http.HttpOptions;
import dev.tarn.server.http.Refusal;
import dev.tarn.server.http.SizeLimit;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.LongConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Applies posted records, and answers once they are durable. */
final class RecordsEndpoint {
  private static final Duration WAIT_FOR_A_TURN = Duration.ofSeconds(2);
  private static final Pattern CHARSET =
      Pattern.compile(";\\s*charset=\"?([\\w.:-]+)", Pattern.CASE_INSENSITIVE);

  /** Ingest takes a name's extension as a hint, and otherwise goes by the content. */
  private static final Map<String, String> EXTENSIONS =
      Map.of(
          "text/csv", ".csv",
          "text/tab-separated-values", ".tsv",
          "application/json", ".json",
          "application/x-ndjson", ".json",
          "application/jsonl", ".json");

  private final Store store;
  private final SizeLimit limit;
  private final Gate posts;
  private final LongConsumer applied;

  RecordsEndpoint(Store store, HttpOptions options, LongConsumer applied) {
    this.store = store;
    this.limit = options.postSize();
    this.posts = new Gate(options.maxPosts(), WAIT_FOR_A_TURN, "posts", HttpOptions.MAX_POSTS);
    this.applied = applied;
  }

  void post(Exchange exchange) throws IOException {
    if (exchange.contentType().startsWith("multipart/")) {
      throw new Refusal(
          415,
          ErrorCode.INVALID_REQUEST,
          "Send the records as the body itself, as with curl --data-binary @FILE, not as a form");
    }
    OptionValues options = declaredEncoding(exchange).overriddenBy(IngestParameters.of(exchange));
    if (options.all(Option.TABLE).isEmpty() && options.all(Option.CHANGE_LOG_FORMAT).isEmpty()) {
      throw Refusal.badRequest(
          "Name a table with ?table=NAME, or a log that names its own with ?change-log-format=");
    }
    String user = exchange.account().name();
    IdempotencyKey key =
        exchange.header("Idempotency-Key").map(text -> new IdempotencyKey(user, text)).orElse(null);
    // Error records are told apart by their source, which only a repeat of the post may share.
    String source =
        "post-"
            + (key == null ? UUID.randomUUID().toString() : key.hash())
            + EXTENSIONS.getOrDefault(exchange.contentType(), "");
    List<String> notices = Collections.synchronizedList(new ArrayList<>());
    Ingestion ingestion = new Ingestion(store, options, notices::add);
    InputStream body = exchange.body(limit);
    Summary summary;
    try (Gate.Place turn = posts.enter()) {
      summary =
          key == null
              ? ingestion.applyPosted(source, body, Receipt.NONE)
              : ingestion.applyPosted(source, key.watch(body), key);
    }
    applied.accept(summary.changes());
    // A CSV file without its line breaks is one long header.
    if (exchange.contentType().equals("application/x-www-form-urlencoded")
        && summary.changes() + summary.errors() + summary.discarded() + summary.resumed() == 0) {
      notices.add("The body gave no records. curl -d drops line breaks: use --data-binary.");
    }
    exchange.sendJson(IngestReport.of(summary, notices));
  }

  // Many clients declare UTF-8 whatever they send, and ingest finds that by itself.
  private static OptionValues declaredEncoding(Exchange exchange) {
    Matcher charset = CHARSET.matcher(exchange.header("Content-Type").orElse(""));
    return charset.find() && !Names.same(charset.group(1), "utf-8")
        ? new OptionValues().set(Option.ENCODING, charset.group(1))
        : new OptionValues();
  }
}
