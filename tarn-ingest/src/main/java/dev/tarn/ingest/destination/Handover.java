package dev.tarn.ingest.destination;

import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.TableName;
import dev.tarn.ingest.source.Segment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One table's writer and positions, lent to whatever loads its segments on other machines. */
public final class Handover {
  private final TableSink sink;
  private final Run run;
  private final boolean outdatesErrors;

  /** Loads segments without the destination's own reading thread. */
  public interface Loader {
    /** Returns false to have the destination load them, after it has undone any writes. */
    boolean load(List<Segment> segments, Handover table);
  }

  Handover(TableSink sink, Run run, boolean outdatesErrors) {
    this.outdatesErrors = outdatesErrors;
    this.sink = sink;
    this.run = run;
  }

  public TableName name() {
    return sink.name();
  }

  /** Whether error records of earlier runs must go as their records are read again. */
  public boolean outdatesErrors() {
    return outdatesErrors;
  }

  public TableWriter writer() {
    return sink.idleWriter();
  }

  public @Nullable String position(String key) {
    return sink.state().get(key);
  }

  public void setPosition(String key, String position) {
    sink.setState(key, position);
  }

  public void fail(Failure failure) {
    run.errors().add(sink.name(), failure.record(), failure.code(), failure.message());
  }

  public void count(long written, long deleted, long truncates) {
    sink.count(written, deleted, truncates);
  }

  public void countDiscarded(long records) {
    run.meter().tally().countDiscarded(records);
  }
}
