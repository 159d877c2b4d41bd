package dev.tarn.cli.serve;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.jline.utils.Signals;

/** Turns the first Ctrl-C or SIGTERM into a request to stop. A second one ends the process. */
final class StopSignal implements AutoCloseable {
  private final CountDownLatch asked = new CountDownLatch(1);
  private final Map<String, Object> earlierHandlers = new HashMap<>();

  StopSignal() {
    for (String name : List.of("INT", "TERM")) {
      earlierHandlers.put(name, Signals.register(name, this::ask));
    }
  }

  /** An interrupt counts as the signal, and is used up: it would close the files being flushed. */
  void await() {
    try {
      asked.await();
    } catch (InterruptedException stop) {
      ask();
    }
  }

  @Override
  public synchronized void close() {
    earlierHandlers.forEach(Signals::unregister);
    earlierHandlers.clear();
  }

  private void ask() {
    close();
    asked.countDown();
  }
}
