package dev.tarn.ingest.record;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** What a run tells its user besides errors. Safe for many threads. */
public final class Notices {
  private static final int MAX_NOTICES = 100;

  private final Consumer<String> listener;
  private final Set<String> said = new HashSet<>();
  private final Map<String, Long> counted = new LinkedHashMap<>();

  public Notices(Consumer<String> listener) {
    this.listener = listener;
  }

  /** For a pass whose findings another pass will repeat. */
  public static Notices silent() {
    return new Notices(notice -> {});
  }

  /** Says something now, unless it has been said. */
  public synchronized void say(String notice) {
    if (said.size() < MAX_NOTICES && said.add(notice)) {
      listener.accept(notice);
    }
  }

  /** Says something now, however often it has been said. */
  public synchronized void report(String event) {
    listener.accept(event);
  }

  /** Counts something for the run's summary. */
  public void count(String warning) {
    count(warning, 1);
  }

  public synchronized void count(String warning, long times) {
    counted.merge(warning, times, Long::sum);
  }

  public synchronized Map<String, Long> counts() {
    return new LinkedHashMap<>(counted);
  }
}
