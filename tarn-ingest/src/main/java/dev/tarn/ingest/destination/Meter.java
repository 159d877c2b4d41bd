package dev.tarn.ingest.destination;

import dev.tarn.ingest.source.Segment;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Shows other threads how far a run is, and takes their request to stop. */
public final class Meter {
  private final AtomicLong records = new AtomicLong();
  private volatile Stage stage = new Stage(false, 0, 0, null);
  private final Tally tally = new Tally(InstantSource.system());
  private volatile boolean stopped;

  private record Stage(
      boolean surveying, long totalBytes, long doneBytes, @Nullable Segment segment) {}

  /**
   * A moment of a run.
   *
   * @param surveying whether this is the first pass, which works out columns
   * @param fraction from 0 to 1, or NaN if the input's size is not known
   */
  public record Progress(boolean surveying, long records, double fraction) {}

  public Progress progress() {
    Stage now = stage;
    long done = now.doneBytes() + (now.segment() == null ? 0 : now.segment().bytesRead());
    return new Progress(
        now.surveying(),
        records.get(),
        now.totalBytes() == 0 ? Double.NaN : (double) done / (double) now.totalBytes());
  }

  public Tally tally() {
    return tally;
  }

  public void stop() {
    stopped = true;
  }

  public boolean isStopped() {
    return stopped;
  }

  /** Counts a record, unless the run is to stop before it. */
  boolean proceed() {
    records.lazySet(records.get() + 1);
    return !stopped;
  }

  /** Reads each segment in turn, until the run is to stop. */
  void measure(List<Segment> segments, boolean surveying, Consumer<Segment> read) {
    long total = segments.stream().mapToLong(Segment::size).sum();
    long recordsBefore = records.get();
    long done = 0;
    for (Segment segment : segments) {
      if (!stopped) {
        stage = new Stage(surveying, total, done, segment);
        read.accept(segment);
        done += segment.size();
      }
    }
    if (surveying) {
      records.set(recordsBefore);
    }
  }
}
