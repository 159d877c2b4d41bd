package dev.tarn.cli.ingest;

import dev.tarn.ingest.Ingestion;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Lets a run commit what it has read, and say so, before Ctrl-C or SIGTERM ends the process. */
final class StopOnSignal implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final CountDownLatch finished = new CountDownLatch(1);
  private @Nullable Thread hook;

  void stops(Ingestion ingestion) {
    hook = new Thread(() -> stopAndWait(ingestion), "tarn-ingest-stop");
    Runtime.getRuntime().addShutdownHook(hook);
  }

  @Override
  public void close() {
    finished.countDown();
    try {
      if (hook != null) {
        Runtime.getRuntime().removeShutdownHook(hook);
      }
    } catch (IllegalStateException alreadyShuttingDown) {
      // The hook has run, or is about to find the run finished.
    }
  }

  private void stopAndWait(Ingestion ingestion) {
    ingestion.stop();
    try {
      finished.await(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
