package dev.tarn.lake;

import dev.tarn.core.scan.Changes;
import dev.tarn.core.scan.Filter;
import dev.tarn.core.scan.Scan;
import dev.tarn.core.store.StoredFile;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.lake.catalog.Retention;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.layout.FixedValues;
import dev.tarn.lake.layout.Layout;
import dev.tarn.lake.layout.Partition;
import dev.tarn.lake.state.DataEntry;
import dev.tarn.lake.state.History;
import dev.tarn.lake.state.LeasedState;
import dev.tarn.lake.state.Manifests;
import dev.tarn.lake.state.TableState;
import dev.tarn.lake.write.TableEditor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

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
    List<StoredFile> files = new ArrayList<>();
    for (DataEntry entry : state.dataFiles()) {
      files.add(describe(StoredFile.Content.DATA, entry.file(), entry.partition(), null));
    }
    for (Manifests.Listed listed : state.base().files().deletes()) {
      DeleteFile file = (DeleteFile) listed.file();
      files.add(
          describe(
              ContentFileUtil.isDV(file)
                  ? StoredFile.Content.DELETION_VECTOR
                  : StoredFile.Content.POSITION_DELETES,
              file,
              listed.partition(),
              ContentFileUtil.referencedDataFileLocation(file)));
    }
    return files;
  }

  private StoredFile describe(
      StoredFile.Content content,
      ContentFile<?> file,
      Partition partition,
      @Nullable String referenced) {
    Layout layout = state.base().layout(partition.specId());
    TableFolder folder = state.head().folder();
    return new StoredFile(
        content,
        folder.locate(file.location()),
        layout.describe(partition),
        layout.bucket(partition),
        file.recordCount(),
        file instanceof DeleteFile delete && content == StoredFile.Content.DELETION_VECTOR
            ? delete.contentSizeInBytes()
            : file.fileSizeInBytes(),
        referenced == null ? null : folder.locate(referenced));
  }

  @Override
  public void close() {
    earlierLeases.forEach(Retention.Lease::close);
    leased.close();
  }
}
