package dev.tarn.live.mirror;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.ingest.expression.Expression;
import dev.tarn.ingest.option.TablePatterns;
import dev.tarn.ingest.source.LiveContext;
import dev.tarn.ingest.source.Segment;
import dev.tarn.ingest.source.Source;
import dev.tarn.live.database.Columns;
import dev.tarn.live.database.ConnectionLost;
import dev.tarn.live.database.Database;
import dev.tarn.live.database.Database.Purpose;
import dev.tarn.live.mirror.Checkpoint.Mirrored;
import dev.tarn.live.url.SourceUrl;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A database as a source: a snapshot of each table that needs one, and then the stream of changes.
 *
 * <p>A table needs a snapshot until the checkpoint lists it. A snapshot may end later in the log
 * than the stream stands, and the stream then leaves out the changes that it holds.
 */
public final class Mirror implements Source {
  private static final Duration REVIEW_INTERVAL = Duration.ofSeconds(10);
  private static final Duration LONGEST_BACKOFF = Duration.ofSeconds(30);
  private static final int TRIES = 4;

  private final SourceUrl url;
  private final Database database;
  private final LiveContext context;
  private final Checkpoint checkpoint;
  private final String keyPrefix;
  private Map<String, Columns> tables = Map.of();
  private Set<String> selected = Set.of();
  private @Nullable Capture capture;
  private String target = "";
  private long reviewedAt;
  private int failures;
  private int engineFailures;
  private boolean connected;
  private boolean caughtUp;
  private volatile boolean interrupted;

  public Mirror(SourceUrl url, Database database, LiveContext context) {
    this.url = url;
    this.database = database;
    this.context = context;
    this.checkpoint = checkpoint(url, context);
    this.keyPrefix = "ingest.mirror:" + url + "#";
    if (context.options().fromStart()) {
      checkpoint.setOffset(Map.of());
    }
  }

  /** Removes what the mirror keeps on the server and in the warehouse, but not its tables. */
  public static void forget(SourceUrl url, Database database, LiveContext context) {
    try (Checkpoint checkpoint = checkpoint(url, context)) {
      if (!checkpoint.isSaved()) {
        checkpoint.delete();
        throw new TarnException(
            ErrorCode.SOURCE_FAILED,
            "This warehouse does not mirror %s: give the URL and the --table that the mirror was started with",
            url);
      }
      database.forget(checkpoint.name());
      checkpoint.delete();
      context.notices().say("Dropped what Tarn kept for " + url + ". The tables stay.");
    } catch (ConnectionLost e) {
      throw unreachable(url, e);
    }
  }

  private static Checkpoint checkpoint(SourceUrl url, LiveContext context) {
    return new Checkpoint(context.folder().resolve(url.identity(context.options().table())), url);
  }

  @Override
  public List<Segment> poll() {
    try {
      if (capture != null
          && capture.purpose() == Purpose.STREAM
          && System.nanoTime() - reviewedAt > REVIEW_INTERVAL.toNanos()) {
        review();
      }
      Capture running = capture != null ? capture : start();
      if (isExhausted()) {
        return List.of();
      }
      try {
        return running.poll(() -> interrupted);
      } catch (ConnectionLost e) {
        engineFailures++;
        throw e;
      }
    } catch (ConnectionLost e) {
      stop();
      backOff(e);
      return List.of();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void acknowledge() {
    Capture running = capture;
    if (running == null) {
      return;
    }
    Map<String, ?> reached = running.reached();
    boolean streaming = running.purpose() == Purpose.STREAM;
    if (!reached.isEmpty()) {
      failures = 0;
      engineFailures = 0;
      record(running, reached);
      caughtUp = streaming && database.coordinate(reached).compareTo(target) >= 0;
    }
    try {
      running.acknowledge();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (!streaming && !reached.isEmpty()) {
      stop();
    }
  }

  @Override
  public boolean isExhausted() {
    return caughtUp && !context.options().follow();
  }

  @Override
  public boolean isReachable() {
    return capture != null && (database.isSilentWhenIdle() || !capture.reached().isEmpty());
  }

  @Override
  public void interrupt() {
    interrupted = true;
  }

  @Override
  public void close() {
    try (checkpoint;
        database) {
      stop();
    }
  }

  private Capture start() throws ConnectionLost, IOException {
    tables = database.tables();
    checkTables();
    Set<String> stored = tablesWithPositions();
    boolean first = checkpoint.offset().isEmpty();
    if (!first) {
      database.checkResumable(checkpoint.name(), checkpoint.offset());
    }
    checkpoint
        .tables()
        .entrySet()
        .removeIf(table -> first || !isCurrent(table.getKey(), table.getValue(), stored));
    connected = true;
    checkpoint.save();
    Set<String> lacking = new TreeSet<>(tables.keySet());
    lacking.removeAll(checkpoint.tables().keySet());
    Purpose purpose =
        first
            ? Purpose.FIRST_SNAPSHOT
            : lacking.isEmpty() ? Purpose.STREAM : Purpose.LATER_SNAPSHOT;
    selected = lacking.isEmpty() ? tables.keySet() : lacking;
    Map<String, String> connector =
        database.prepare(
            purpose, checkpoint.name(), checkpoint.folder(), tables.keySet(), selected);
    if (purpose == Purpose.STREAM) {
      target = database.now();
      caughtUp =
          database.isSilentWhenIdle()
              && database.coordinate(checkpoint.offset()).compareTo(target) >= 0;
      reviewedAt = System.nanoTime();
    } else {
      context.notices().report("Taking a snapshot of " + String.join(", ", lacking) + ".");
    }
    Capture started = new Capture(url, database, checkpoint, keyPrefix, purpose, connector);
    capture = started;
    for (String table : lacking) {
      if (stored.contains(table)) {
        started.replace(table);
      }
    }
    if (context.options().create()) {
      started.declareIfEmpty(lacking);
    }
    return started;
  }

  private void checkTables() {
    if (tables.isEmpty()) {
      throw new TarnException(
          ErrorCode.SOURCE_FAILED,
          "%s has no table to mirror: check the database's name, and any --include",
          url);
    }
    if (tables.size() > 1
        && context.options().table().filter(table -> !Expression.isExpression(table)).isPresent()) {
      throw new TarnException(
          ErrorCode.SOURCE_FAILED,
          "--table takes one source table, and %s has %d: pick one with --include, or leave out --table",
          url,
          tables.size());
    }
  }

  /** Whether the stream alone keeps a table right. */
  private boolean isCurrent(String table, Mirrored mirrored, Set<String> stored) {
    Columns columns = tables.get(table);
    if (columns == null) {
      context
          .notices()
          .say("No longer following " + table + "; including it again takes a new snapshot.");
      return false;
    }
    int point = table.indexOf('.');
    TablePatterns again = context.options().snapshot();
    boolean asked =
        !connected
            && !again.isEmpty()
            && again.matches(table.substring(0, point), table.substring(point + 1));
    boolean dropped = !connected && mirrored.hadRows() && !stored.contains(table);
    return !asked && !dropped && columns.keepRowsOf(mirrored.columns());
  }

  private Set<String> tablesWithPositions() {
    return context.states().get().stream()
        .flatMap(state -> state.keySet().stream())
        .filter(key -> key.startsWith(keyPrefix))
        .map(key -> key.substring(keyPrefix.length()))
        .collect(Collectors.toSet());
  }

  /** Starts over if the database has other tables or columns now, and keeps an idle log moving. */
  private void review() throws ConnectionLost {
    reviewedAt = System.nanoTime();
    if (database.tables().equals(tables)) {
      database.now();
    } else {
      stop();
    }
  }

  private void record(Capture running, Map<String, ?> reached) {
    Map<String, Mirrored> before = Map.copyOf(checkpoint.tables());
    for (String table : selected) {
      Mirrored known = before.get(table);
      boolean hadRows = running.hadRows(table) || (known != null && known.hadRows());
      checkpoint
          .tables()
          .put(
              table,
              new Mirrored(
                  known == null ? database.coordinate(reached) : known.since(),
                  requireNonNull(tables.get(table)),
                  hadRows));
      if (known == null && !hadRows && context.options().create()) {
        context
            .notices()
            .say(table + " has no rows; --create makes its table when the first one arrives.");
      }
    }
    boolean moved =
        running.purpose() != Purpose.LATER_SNAPSHOT && !reached.equals(checkpoint.offset());
    if (moved) {
      checkpoint.setOffset(reached);
    }
    if (moved || !before.equals(checkpoint.tables())) {
      checkpoint.save();
    }
  }

  private void stop() {
    Capture running = capture;
    capture = null;
    if (running == null) {
      return;
    }
    try {
      running.close();
      database.release(checkpoint.name(), checkpoint.offset());
    } catch (ConnectionLost e) {
      // The next run releases the same things.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A server that is away is waited for. An engine that keeps failing on a live one is not. */
  private void backOff(ConnectionLost failure) {
    failures++;
    if (engineFailures >= TRIES) {
      throw new TarnException(
          ErrorCode.SOURCE_FAILED,
          failure,
          "Cannot read the log of %s (%s): check the user's rights and the URL's settings; if the server no longer has the changes, --from-start takes new snapshots",
          url,
          failure.getMessage());
    }
    if (!connected || (failures >= TRIES && !context.options().follow())) {
      throw unreachable(url, failure);
    }
    long seconds = Math.min(1L << Math.min(failures - 1, 10), LONGEST_BACKOFF.toSeconds());
    context
        .notices()
        .report(
            "Lost " + url + " (" + failure.getMessage() + "); trying again in " + seconds + " s.");
    for (long tenths = 0; tenths < seconds * 10 && !interrupted; tenths++) {
      LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
    }
  }

  private static TarnException unreachable(SourceUrl url, ConnectionLost failure) {
    return new TarnException(
        ErrorCode.SOURCE_FAILED,
        failure,
        "Cannot reach %s (%s): check that the server is running, and the URL's address and settings",
        url,
        failure.getMessage());
  }
}
