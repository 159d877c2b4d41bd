package dev.tarn.engine.view;

import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * Says, across processes, that someone is waiting to drop a view. A server then gives up refreshing
 * it, or a view whose refresh takes too long could never be dropped.
 */
public final class DropNotice implements AutoCloseable {
  private static final String KIND = "view-drop.1";

  /** That of a killed process must not stop refreshes for ever. */
  private static final Duration LIFE = Duration.ofMinutes(1);

  private final Store store;
  private final Table view;

  DropNotice(Store store, Table view) {
    this.store = store;
    this.view = view;
    store.documents().update(KIND, view.id(), earlier -> Optional.of(Instant.now().toString()));
  }

  public static boolean isGiven(Store store, Table view) {
    return store
        .documents()
        .get(KIND, view.id())
        .filter(time -> Instant.parse(time).plus(LIFE).isAfter(Instant.now()))
        .isPresent();
  }

  @Override
  public void close() {
    store.documents().update(KIND, view.id(), given -> Optional.empty());
  }
}
