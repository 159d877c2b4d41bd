package dev.tarn.server.postgres.session;

import java.util.concurrent.atomic.LongAdder;

/** What a listener's clients have done, for metrics. */
public record Counts(LongAdder statements, LongAdder failures) {
  public Counts() {
    this(new LongAdder(), new LongAdder());
  }
}
