package dev.tarn.duckdb;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/**
 * Tables that one connection of an instance fills and all may read. Each holds a version of some
 * subject, and makes the subject's unused versions obsolete. Safe for many threads.
 */
final class SharedTables {
  private static final int IDLE_TABLES = 128;
  private static final int REMEMBERED_SUBJECTS = 4096;
  private static final long WAIT_MILLIS = 20;

  private final Map<Key, Shared> leastRecentFirst = new LinkedHashMap<>(16, 0.75f, true);
  private final Map<Object, Object> lastAskedVersions = new HashMap<>();
  private long nextNumber;

  private record Key(Object subject, Object version) {}

  /** If there is no such table yet, {@code fill} creates it under the name that it gets. */
  Shared acquire(Object subject, Object version, DuckConnection connection, Consumer<String> fill) {
    Shared shared = use(new Key(subject, version));
    try {
      lock(shared, connection);
      try {
        // After a failure or a cancel, the next one in line tries.
        if (!shared.filled) {
          dropUnused(subject, connection);
          fill.accept(shared.name);
          shared.filled = true;
        }
      } finally {
        shared.filling.unlock();
      }
      return shared;
    } catch (RuntimeException failure) {
      release(shared);
      throw failure;
    }
  }

  /** Whether this version has a table, or was the last one of its subject to be asked about. */
  synchronized boolean isRepeated(Object subject, Object version) {
    if (lastAskedVersions.size() > REMEMBERED_SUBJECTS) {
      lastAskedVersions.clear();
    }
    return leastRecentFirst.containsKey(new Key(subject, version))
        || version.equals(lastAskedVersions.put(subject, version));
  }

  synchronized void release(Shared shared) {
    shared.users--;
  }

  private synchronized Shared use(Key key) {
    Shared shared =
        leastRecentFirst.computeIfAbsent(
            key, unused -> new Shared(key, "memory.main.tarn_shared_" + nextNumber++));
    shared.users++;
    return shared;
  }

  private static void lock(Shared shared, DuckConnection connection) {
    try {
      while (!shared.filling.tryLock(WAIT_MILLIS, TimeUnit.MILLISECONDS)) {
        connection.checkNotCancelled();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw DuckErrors.cancelled();
    }
  }

  private synchronized void dropUnused(Object subject, DuckConnection connection) {
    List<Shared> unused =
        leastRecentFirst.values().stream().filter(shared -> shared.users == 0).toList();
    for (int i = 0; i < unused.size(); i++) {
      Shared shared = unused.get(i);
      if (shared.key.subject.equals(subject) || i < unused.size() - IDLE_TABLES) {
        // Even a drop that fails may have happened.
        shared.filled = false;
        connection.execute("DROP TABLE IF EXISTS " + shared.name);
        leastRecentFirst.remove(shared.key);
      }
    }
  }

  /** A table whose name is never used for other rows. */
  static final class Shared {
    private final Key key;
    private final String name;
    private final ReentrantLock filling = new ReentrantLock();
    private volatile boolean filled;
    private int users;

    private Shared(Key key, String name) {
      this.key = key;
      this.name = name;
    }

    String name() {
      return name;
    }
  }
}
