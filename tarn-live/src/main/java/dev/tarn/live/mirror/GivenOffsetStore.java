package dev.tarn.live.mirror;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import org.apache.kafka.connect.runtime.WorkerConfig;
import org.apache.kafka.connect.storage.MemoryOffsetBackingStore;

/** Hands Debezium the offset from Tarn's checkpoint. Public, since Debezium makes it by name. */
public final class GivenOffsetStore extends MemoryOffsetBackingStore {
  static final String OFFSET = "offset.storage.tarn.offset";

  private byte[] given = new byte[0];

  @Override
  public void configure(WorkerConfig config) {
    given = config.originalsStrings().getOrDefault(OFFSET, "").getBytes(StandardCharsets.UTF_8);
  }

  @Override
  public Future<Map<ByteBuffer, ByteBuffer>> get(Collection<ByteBuffer> partitions) {
    if (given.length > 0) {
      executor.execute(
          () ->
              partitions.forEach(partition -> data.putIfAbsent(partition, ByteBuffer.wrap(given))));
    }
    return super.get(partitions);
  }

  @Override
  public Set<Map<String, Object>> connectorPartitions(String connector) {
    return Set.of();
  }
}
