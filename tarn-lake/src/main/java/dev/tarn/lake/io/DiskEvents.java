package dev.tarn.lake.io;

import java.io.IOException;
import java.nio.file.Path;

/**
 * Hears of each step by which the store changes the disk, and may fail it. Tests set one, to play a
 * full disk or a power cut at every such step.
 */
public interface DiskEvents {
  DiskEvents NONE = (step, path) -> {};

  /**
   * What is about to happen, or with {@code SYNCED} and {@code COMMITTED} has happened. A commit is
   * one of the catalog that waits for the disk.
   */
  enum Step {
    WRITE,
    SYNC,
    SYNCED,
    RENAME,
    DELETE,
    COMMIT,
    COMMITTED
  }

  void on(Step step, Path path) throws IOException;
}
