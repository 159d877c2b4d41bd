package dev.tarn.cli.demo;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A folder that goes when it is closed, or when the process is interrupted. */
final class TemporaryFolder implements AutoCloseable {
  private final Path path;
  private final Thread onExit = new Thread(this::deleteWhileInUse, "tarn-demo-cleanup");

  TemporaryFolder() throws IOException {
    path = Files.createTempDirectory("tarn-demo-");
    Runtime.getRuntime().addShutdownHook(onExit);
  }

  Path path() {
    return path;
  }

  @Override
  public void close() throws IOException {
    delete();
    try {
      Runtime.getRuntime().removeShutdownHook(onExit);
    } catch (IllegalStateException exiting) {
      // The hook is running, and finds nothing left.
    }
  }

  private void deleteWhileInUse() {
    for (int attempt = 0; attempt < 10 && Files.exists(path); attempt++) {
      try {
        delete();
      } catch (IOException | UncheckedIOException stillWriting) {
        // A writer added or removed a file meanwhile.
      }
    }
  }

  private void delete() throws IOException {
    try (Stream<Path> files = Files.walk(path)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(file);
      }
    }
  }
}
