package dev.tarn.lake.state;

import dev.tarn.lake.definition.TableShape;
import dev.tarn.lake.io.Json;
import dev.tarn.lake.layout.Layout;
import dev.tarn.lake.log.LogSegment;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.iceberg.Snapshot;

/** One of Tarn's snapshots: the base that logged commits build on. Safe for many threads. */
public final class Base {
  private final Head head;
  private final Snapshot snapshot;
  private final Stamp stamp;
  private final Supplier<FileSet> files;
  private final Supplier<Map<String, String>> state = new Lazy<>(this::readState);
  private final Map<Integer, Layout> layouts = new ConcurrentHashMap<>();

  Base(Head head, Snapshot snapshot) {
    this.head = head;
    this.snapshot = snapshot;
    this.stamp = Stamp.of(snapshot);
    this.files = new Lazy<>(() -> head.files(snapshot));
  }

  public Head head() {
    return head;
  }

  public Snapshot snapshot() {
    return snapshot;
  }

  public Stamp stamp() {
    return stamp;
  }

  public long version() {
    return stamp.info().version();
  }

  public TableShape shape() {
    return head.shape(snapshot.schemaId());
  }

  public FileSet files() {
    return files.get();
  }

  public Layout layout(int specId) {
    return layouts.computeIfAbsent(specId, id -> new Layout(shape(), head.metadata().spec(id)));
  }

  /** The layout that new files take. */
  public Layout layout() {
    return layout(head.metadata().defaultSpecId());
  }

  public Path logPath() {
    return LogSegment.path(head.folder(), version());
  }

  Map<String, String> state() {
    return state.get();
  }

  private Map<String, String> readState() {
    Map<String, String> entries = head.state();
    List<Base> chain = head.chain();
    for (int i = chain.size() - 1; !chain.get(i).equals(this); i--) {
      entries.putAll(Json.toMap(Json.parse(chain.get(i).stamp.stateBefore())));
    }
    return entries;
  }
}
