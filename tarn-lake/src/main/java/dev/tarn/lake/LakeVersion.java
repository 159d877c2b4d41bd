package dev.tarn.lake;

import dev.tarn.core.scan.Changes;
import dev.tarn.core.scan.Filter;
import dev.tarn.core.scan.Scan;
import dev.tarn.core.store.StoredFile;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.lake.catalog.Retention;
import dev.tarn.lake.layout.FixedValues;
import dev.tarn.lake.layout.Partition;
import dev.tarn.lake.parquet.ScatteredRows;
import dev.tarn.lake.state.History;
import dev.tarn.lake.state.LeasedState;
import dev.tarn.lake.state.Manifests;
import dev.tarn.lake.state.TableState;
import dev.tarn.lake.write.TableEditor;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;

/** One version of a table, and the leases that keep it readable. */
final class LakeVersion implements TableVersion {
  private final TableEditor editor;
  private final History history;
  private final LeasedState leased;
  private final TableState state;
  private final Queue<Retention.Lease> earlierLeases = new ConcurrentLinkedQueue<>();

  LakeVersion(TableEditor editor, History history, LeasedState leased) {
    this.editor = editor;
    this.history = history;
    this.leased = leased;
    this.state = leased.state();
  }

  @Override
  public long number() {
    return state.version();
  }

  @Override
  public String mark(long version) {
    return history
        .committedAt(editor.loader(), leased, version)
        .map(time -> Long.toString(ChronoUnit.MICROS.between(Instant.EPOCH, time)))
        .orElse("");
  }

  @Override
  public TableDefinition definition() {
    return state.shape().definition();
  }

  @Override
  public List<Column> systemColumns() {
    return state.shape().systemColumns();
  }

  @Override
  public long rowCount() {
    return state.rowCount();
  }

  @Override
  public Scan scan(Filter filter) {
    return editor
        .lookUp(state, () -> FixedValues.of(filter, state.shape().key()))
        .orElseGet(() -> state.scan(filter));
  }

  @Override
  public Optional<Changes> changesSince(long earlier) {
    if (earlier >= number()) {
      return earlier == number() ? Optional.of(Changes.NONE) : Optional.empty();
    }
    Optional<Retention.Lease> lease = leased.leaseEarlier(editor.loader(), earlier);
    lease.ifPresent(earlierLeases::add);
    return lease.flatMap(unused -> history.changes(state, earlier));
  }

  @Override
  public Scan gather(Scan changed, List<Column> columns) {
    return ScatteredRows.gather(changed, state.shape().schema(), columns);
  }

  @Override
  public Map<String, String> state() {
    if (state.shape().hasKey()) {
      return state.state();
    }
    Map<String, String> entries = new HashMap<>(state.state());
    entries.keySet().removeIf(key -> key.startsWith(TableEditor.OWN_STATE));
    return entries;
  }

  @Override
  public List<StoredFile> files() {
    return Stream.concat(
            state.dataFiles().stream().map(entry -> describe(entry.file(), entry.partition())),
            state.base().files().deletes().stream()
                .map(listed -> describe(listed.file(), listed.partition())))
        .toList();
  }

  private StoredFile describe(ContentFile<?> file, Partition partition) {
    return Manifests.describe(
        state.head().folder(), state.base().layout(partition.specId()), file, partition);
  }

  @Override
  public void close() {
    earlierLeases.forEach(Retention.Lease::close);
    leased.close();
  }
}
