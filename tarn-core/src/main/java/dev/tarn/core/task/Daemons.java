package dev.tarn.core.task;

import java.util.concurrent.ThreadFactory;

/** Background threads, which never keep the process from ending. */
public final class Daemons {
  private Daemons() {}

  public static ThreadFactory named(String name) {
    return task -> {
      Thread thread = new Thread(task, name);
      thread.setDaemon(true);
      return thread;
    };
  }
}
