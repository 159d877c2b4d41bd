package dev.tarn.bench;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.ChangeBatchBuilder;
import dev.tarn.core.change.Operation;
import dev.tarn.core.store.ClientSettings;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.RemoteTables;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.store.TableWriter.OnRejection;
import dev.tarn.core.table.Storage;
import dev.tarn.embedded.Warehouses;
import dev.tarn.engine.Engine;
import dev.tarn.ingest.Ingestion;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.option.Option;
import dev.tarn.ingest.option.OptionValues;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Tarn writing to a Kudu table that it does not list, with its journal and its commits: either the
 * whole of {@code tarn ingest} on files, or only the writer behind it.
 */
final class TarnKuduSubject implements Subject {
  private final KuduOrders orders;
  private final Path folder;
  private final boolean fromFiles;
  private final Engine engine;
  private final OptionValues options;
  private final ClientSettings client;
  private final Table table;
  private final List<String> files = new ArrayList<>();

  TarnKuduSubject(KuduOrders orders, Path folder, boolean fromFiles) {
    this.orders = orders;
    this.folder = folder;
    this.fromFiles = fromFiles;
    this.engine = Warehouses.open(folder.resolve("warehouse"));
    this.options =
        new OptionValues()
            .set(Option.TABLE, KuduOrders.NAME)
            .set(Option.KUDU_MASTERS, orders.masters())
            .set(Option.MUTATION_BUFFER_SPACE, Integer.toString(orders.bufferRows()));
    this.client = IngestOptions.from(options).client();
    this.table = RemoteTables.connect(engine.store(), client).table(KuduOrders.NAME).orElseThrow();
  }

  @Override
  public Runnable prepare(OrderStream stream, int commit) {
    return fromFiles ? file(stream, commit) : batches(stream, commit);
  }

  @Override
  public Checksum readBack() {
    return orders.readBack();
  }

  @Override
  public void close() {
    try (orders) {
      engine.close();
    }
  }

  private Runnable file(OrderStream stream, int commit) {
    Path file = folder.resolve(commit + ".csv");
    StringBuilder text =
        new StringBuilder("sdc.operation.type,id,custid,region,status,amt,qty,ts,note\n");
    for (int change : stream.changesOf(commit).toArray()) {
      Object[] cells = cells(stream.order(change));
      cells[6] = Instant.EPOCH.plus((Long) cells[6], ChronoUnit.MICROS);
      text.append(
          stream.kind(change) == OrderStream.Kind.DELETE
              ? "2," + cells[0] + ",,,,,,,\n"
              : Stream.of(cells).map(String::valueOf).collect(joining(",", "4,", "\n")));
    }
    try {
      Files.writeString(file, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    files.add(file.toString());
    if (files.size() < stream.commitsPerPhase()) {
      return () -> {};
    }
    // One run takes all of a phase's files, as one command would.
    List<String> phase = List.copyOf(files);
    files.clear();
    return () ->
        new Ingestion(engine.store(), options, notice -> {})
            .applyFiles(phase, InputStream.nullInputStream());
  }

  private Runnable batches(OrderStream stream, int commit) {
    int[] changes = stream.changesOf(commit).toArray();
    int batchRows = IngestOptions.from(options).batchRows(Storage.KUDU);
    List<ChangeBatch> batches = new ArrayList<>();
    for (int from = 0; from < changes.length; from += batchRows) {
      ChangeBatchBuilder batch = new ChangeBatchBuilder(table.definition().schema());
      for (int i = from; i < Math.min(from + batchRows, changes.length); i++) {
        Order order = stream.order(changes[i]);
        if (stream.kind(changes[i]) == OrderStream.Kind.DELETE) {
          batch.add(Operation.DELETE, order.id());
        } else {
          batch.add(Operation.UPSERT, cells(order));
        }
      }
      batches.add(batch.build());
    }
    return () -> {
      try (TableWriter writer = client.writerOf(table)) {
        for (ChangeBatch batch : batches) {
          try (batch) {
            writer.write(batch, OnRejection.SKIP);
          }
        }
        writer.commit(Commit.of("benchmark"));
      }
    };
  }

  private static Object[] cells(Order order) {
    return new Object[] {
      order.id(),
      order.customer(),
      order.region(),
      order.status(),
      BigDecimal.valueOf(order.cents(), 2),
      order.quantity(),
      order.micros(),
      order.note()
    };
  }
}
