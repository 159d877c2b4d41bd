package dev.tarn.server.iceberg;

import dev.tarn.core.store.IcebergMetadata;
import dev.tarn.core.store.Maintenance;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.store.TableWriter;
import dev.tarn.server.http.Json;
import dev.tarn.server.threads.ServerThreads;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Other engines cannot read Tarn's log, so a table's logged rows move into Iceberg before one of
 * them loads it.
 */
final class Publisher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Publisher.class);
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  /** A reader that loads a table in a loop must not fill it with snapshots. */
  private static final Duration REST = Duration.ofSeconds(1);

  private final Map<String, CompletableFuture<Void>> running = new ConcurrentHashMap<>();
  private final ExecutorService threads =
      Executors.newCachedThreadPool(ServerThreads.named("tarn-publish"));

  /** With every commit so far, unless the table stays busy: then with its last whole snapshot. */
  Optional<IcebergMetadata> metadata(Table table) throws IOException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    long wanted;
    try (TableVersion version = table.current()) {
      wanted = version.number();
    }
    Optional<IcebergMetadata> metadata = table.icebergMetadata();
    while (metadata.isPresent() && !table.isForeign() && versionOf(metadata.get()) < wanted) {
      boolean done = await(checkpoint(table), deadline);
      metadata = table.icebergMetadata();
      if (!done) {
        break;
      }
    }
    return metadata;
  }

  @Override
  public void close() {
    ServerThreads.finish(threads, Duration.ofMinutes(1));
  }

  /** Those who ask while one is running or resting share it. */
  private CompletableFuture<Void> checkpoint(Table table) {
    CompletableFuture<Void> started = new CompletableFuture<>();
    CompletableFuture<Void> other = running.putIfAbsent(table.id(), started);
    if (other != null) {
      LockSupport.parkNanos(other.isDone() ? REST.toNanos() / 20 : 0);
      return other;
    }
    threads.execute(
        () -> {
          try (TableWriter writer = table.writer()) {
            writer.maintain(new Maintenance.Checkpoint());
          } catch (RuntimeException | Error e) {
            LOG.warn("An Iceberg reader of {} gets its last snapshot", table.name(), e);
            started.completeExceptionally(e);
          }
          started.complete(null);
          CompletableFuture.delayedExecutor(REST.toMillis(), TimeUnit.MILLISECONDS)
              .execute(() -> running.remove(table.id()));
        });
    return started;
  }

  private static boolean await(CompletableFuture<Void> checkpoint, long deadline) {
    try {
      checkpoint.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
      return System.nanoTime() - deadline < 0;
    } catch (ExecutionException | TimeoutException failedOrBusy) {
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  /** The latest of Tarn's versions that the metadata has a snapshot for. */
  private static long versionOf(IcebergMetadata metadata) throws IOException {
    return Json.MAPPER
        .readTree(metadata.json())
        .path("snapshots")
        .valueStream()
        .mapToLong(snapshot -> snapshot.path("summary").path("tarn.version").asLong())
        .max()
        .orElse(0);
  }
}
