package dev.tarn.live.mirror;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tarn.core.task.Daemons;
import dev.tarn.live.database.ConnectionLost;
import dev.tarn.live.url.SourceUrl;
import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.DebeziumEngine.RecordCommitter;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** One run of Debezium's embedded engine, whose records wait in a queue until they are taken. */
final class Engine implements AutoCloseable {
  private static final Duration STOP_PATIENCE = Duration.ofSeconds(15);

  private final SourceUrl url;
  private final BlockingQueue<Event> events = new ArrayBlockingQueue<>(8192);
  private final DebeziumEngine<ChangeEvent<SourceRecord, SourceRecord>> engine;
  private final Thread thread;
  private volatile @Nullable Throwable failure;
  private volatile boolean closed;

  /** A record, and the means to tell the server that it is stored. */
  record Event(
      ChangeEvent<SourceRecord, SourceRecord> change,
      RecordCommitter<ChangeEvent<SourceRecord, SourceRecord>> committer) {
    SourceRecord record() {
      return change.value();
    }

    void acknowledge() {
      try {
        committer.markProcessed(change);
        committer.markBatchFinished();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Starts with a snapshot if the offset is empty, and otherwise streams from it. */
  Engine(SourceUrl url, Map<String, String> connector, Map<String, ?> offset) {
    this.url = url;
    Properties settings = new Properties();
    settings.put("name", "tarn-" + UUID.randomUUID());
    settings.put("topic.prefix", "tarn");
    settings.put("offset.storage", GivenOffsetStore.class.getName());
    settings.put(
        GivenOffsetStore.OFFSET,
        offset.isEmpty() ? "" : new ObjectMapper().valueToTree(offset).toString());
    settings.put("offset.flush.interval.ms", "0");
    settings.put("snapshot.mode", offset.isEmpty() ? "initial" : "no_data");
    settings.put("skipped.operations", "none");
    settings.put("tombstones.on.delete", "false");
    settings.put("extended.headers.enabled", "false");
    settings.put("poll.interval.ms", "10");
    settings.put("errors.max.retries", "0");
    // Connectors in one process wait for each other unless their metrics have different names.
    settings.put("custom.metric.tags", "run=" + UUID.randomUUID());
    settings.putAll(connector);
    this.engine =
        DebeziumEngine.create(Connect.class)
            .using(settings)
            .using(Engine.class.getClassLoader())
            .using(
                (success, message, error) ->
                    failure = error != null ? error : new IllegalStateException(message))
            .notifying(this::enqueue)
            .build();
    this.thread = Daemons.named("tarn-debezium").newThread(engine);
    thread.start();
  }

  /** Null if nothing comes in that time. */
  @Nullable Event poll(Duration patience) throws ConnectionLost {
    try {
      Event event = events.poll(patience.toNanos(), TimeUnit.NANOSECONDS);
      Throwable cause = failure;
      if (event == null && cause != null) {
        throw new ConnectionLost(url.describe(cause), cause);
      }
      return event;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ConnectionLost("the run was interrupted", e);
    }
  }

  boolean hasBacklog() {
    return events.size() > 1000;
  }

  @Override
  public void close() {
    closed = true;
    try {
      engine.close();
      thread.join(STOP_PATIENCE.toMillis());
    } catch (IOException | IllegalStateException notRunning) {
      // It refuses to close while it starts, and once it has failed.
      thread.interrupt();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void enqueue(
      List<ChangeEvent<SourceRecord, SourceRecord>> batch,
      RecordCommitter<ChangeEvent<SourceRecord, SourceRecord>> committer)
      throws InterruptedException {
    for (ChangeEvent<SourceRecord, SourceRecord> change : batch) {
      Event event = new Event(change, committer);
      boolean taken = false;
      while (!taken && !closed) {
        taken = events.offer(event, 100, TimeUnit.MILLISECONDS);
      }
    }
  }
}
