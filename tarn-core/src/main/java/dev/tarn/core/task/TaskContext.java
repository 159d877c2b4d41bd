package dev.tarn.core.task;

import java.nio.file.Path;
import java.util.Iterator;
import java.util.function.Supplier;

/** What a running task is given. For the task's own thread. */
public interface TaskContext {
  /** The task's position in its job. For a task that receives a share, the share's number. */
  int index();

  /** How many tasks this process may run at once. */
  int cores();

  /** A local folder for temporary files, which the process's tasks share. */
  Path scratch();

  /** What the process's tasks share under a key. If it can be closed, it is when they all end. */
  <T> T shared(Object key, Class<T> type, Supplier<T> create);

  /** Sends a block to a share, from a task of {@link Cluster#shuffle}. */
  void send(int share, byte[] block);

  /** The blocks of this task's share: by the senders' positions, then as they were sent. */
  Iterator<byte[]> received();
}
