package dev.tarn.live.kafka;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.ingest.source.LiveContext;
import dev.tarn.ingest.source.Segment;
import dev.tarn.ingest.source.Source;
import dev.tarn.live.url.SourceUrl;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A topic's committed messages. The offsets live in the tables, so there is no consumer group. */
public final class KafkaSource implements Source {
  private static final Duration WAIT = Duration.ofMillis(200);
  private static final Duration REVIEW_INTERVAL = Duration.ofSeconds(10);
  private static final int MAX_BYTES = 64 << 20;

  private final SourceUrl url;
  private final LiveContext context;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Map<TopicPartition, Long> ends = new HashMap<>();
  private long reviewedAt;
  private long progressedAt = System.nanoTime();
  private boolean caughtUp;
  private boolean reachable = true;

  public KafkaSource(SourceUrl url, LiveContext context) {
    if (url.path().isEmpty()) {
      throw new TarnException(
          ErrorCode.INVALID_INPUT, "%s names no topic: add it, as in %sorders", url, url);
    }
    this.url = url;
    this.context = context;
    Map<String, Object> settings = new HashMap<>();
    settings.put(
        "bootstrap.servers",
        Stream.of(url.hosts().split(",", -1))
            .map(host -> host.matches(".*:\\d+") ? host : host + ":9092")
            .toList());
    settings.put("isolation.level", "read_committed");
    settings.put("max.poll.records", 10_000);
    settings.put("enable.metrics.push", false);
    settings.put("default.api.timeout.ms", (int) context.options().adminTimeout().toMillis());
    settings.putAll(Security.settings(url));
    settings.put("enable.auto.commit", false);
    settings.put("allow.auto.create.topics", false);
    settings.put("auto.offset.reset", "none");
    try {
      this.consumer =
          new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    } catch (KafkaException e) {
      throw failure(e);
    }
  }

  @Override
  public List<Segment> poll() {
    try {
      if (ends.isEmpty()) {
        assignNewPartitions();
      } else if (context.options().follow()
          && System.nanoTime() - reviewedAt > REVIEW_INTERVAL.toNanos()) {
        review();
      }
      List<Segment> segments = new ArrayList<>();
      fetch()
          .forEach(
              (partition, messages) ->
                  segments.add(
                      new Messages(
                          url + "#" + partition.partition(),
                          key(partition),
                          messages,
                          context.options())));
      if (!context.options().follow()) {
        checkProgress(segments);
      }
      return segments;
    } catch (WakeupException stopped) {
      return List.of();
    } catch (OffsetOutOfRangeException e) {
      throw new TarnException(
          ErrorCode.SOURCE_FAILED,
          e,
          "%s no longer has the offsets %s, so messages were lost to Tarn: --from-start reads what it has",
          url,
          e.offsetOutOfRangePartitions());
    } catch (KafkaException e) {
      throw failure(e);
    }
  }

  @Override
  public boolean isExhausted() {
    return caughtUp;
  }

  @Override
  public boolean isReachable() {
    return reachable;
  }

  @Override
  public void interrupt() {
    consumer.wakeup();
  }

  @Override
  public void close() {
    consumer.close();
  }

  private Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> fetch() {
    Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> fetched = new LinkedHashMap<>();
    long deadline = System.nanoTime() + 5 * WAIT.toNanos();
    long bytes = 0;
    ConsumerRecords<byte[], byte[]> records;
    do {
      records = consumer.poll(fetched.isEmpty() ? WAIT : WAIT.dividedBy(10));
      for (TopicPartition partition : records.partitions()) {
        fetched
            .computeIfAbsent(partition, unused -> new ArrayList<>())
            .addAll(records.records(partition));
        bytes +=
            records.records(partition).stream()
                .mapToLong(message -> 200L + message.serializedValueSize())
                .sum();
      }
    } while (!records.isEmpty() && bytes < MAX_BYTES && System.nanoTime() - deadline < 0);
    return fetched;
  }

  private void checkProgress(List<Segment> segments) {
    caughtUp =
        ends.entrySet().stream().allMatch(end -> consumer.position(end.getKey()) >= end.getValue());
    if (!segments.isEmpty() || caughtUp) {
      progressedAt = System.nanoTime();
    } else if (System.nanoTime() - progressedAt > context.options().adminTimeout().toNanos()) {
      // Fails if the cluster has gone away, which a poll never says.
      consumer.endOffsets(ends.keySet());
      progressedAt = System.nanoTime();
    }
  }

  /** The client reconnects by itself, with backoff, but never says that it has to. */
  private void review() {
    try {
      consumer.endOffsets(ends.keySet(), REVIEW_INTERVAL.dividedBy(2));
      assignNewPartitions();
      reachable = true;
    } catch (RetriableException e) {
      if (reachable) {
        context.notices().report("Lost " + url + " (" + url.describe(e) + "); trying again.");
      }
      reachable = false;
      reviewedAt = System.nanoTime();
    }
  }

  private void assignNewPartitions() {
    reviewedAt = System.nanoTime();
    List<TopicPartition> all =
        consumer.partitionsFor(url.path()).stream()
            .map(info -> new TopicPartition(info.topic(), info.partition()))
            .toList();
    if (all.isEmpty()) {
      throw new TarnException(
          ErrorCode.SOURCE_FAILED,
          "There is no topic %s at %s: check its name",
          url.path(),
          url.hosts());
    }
    List<TopicPartition> added =
        all.stream().filter(partition -> !ends.containsKey(partition)).toList();
    if (added.isEmpty()) {
      return;
    }
    Map<TopicPartition, Long> addedEnds = consumer.endOffsets(added);
    Map<TopicPartition, Long> starts = consumer.beginningOffsets(added);
    if (!context.options().fromStart()) {
      starts.putAll(savedOffsets(added));
    }
    consumer.assign(all);
    ends.putAll(addedEnds);
    starts.forEach(consumer::seek);
  }

  private Map<TopicPartition, Long> savedOffsets(List<TopicPartition> partitions) {
    Map<TopicPartition, Long> saved = new HashMap<>();
    for (Map<String, String> state : context.states().get()) {
      for (TopicPartition partition : partitions) {
        String position = state.get(key(partition));
        if (position != null) {
          saved.merge(partition, TopicPosition.parse(position).everyTable(), Math::max);
        }
      }
    }
    return saved;
  }

  private String key(TopicPartition partition) {
    return "ingest.kafka:" + url.identity(context.options().table()) + "#" + partition.partition();
  }

  private TarnException failure(KafkaException cause) {
    return new TarnException(
        ErrorCode.SOURCE_FAILED,
        cause,
        "Cannot read %s (%s): check the address, and any security settings after a ? in the URL",
        url,
        url.describe(cause));
  }
}
