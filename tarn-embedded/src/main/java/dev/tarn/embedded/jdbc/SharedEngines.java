package dev.tarn.embedded.jdbc;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.embedded.Warehouses;
import dev.tarn.engine.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** One engine for each folder, open while any connection uses it. */
final class SharedEngines {
  private static final Map<Path, Use> OPEN = new HashMap<>();

  private SharedEngines() {}

  /** A folder's engine. Each who gets one closes it once. */
  static final class Use implements AutoCloseable {
    private final Path folder;
    private final Engine engine;
    private int users;

    private Use(Path folder) {
      this.folder = folder;
      this.engine = Warehouses.open(folder);
    }

    Engine engine() {
      return engine;
    }

    @Override
    public void close() {
      synchronized (OPEN) {
        if (--users == 0) {
          OPEN.remove(folder);
          engine.close();
        }
      }
    }
  }

  static Use open(String folder) {
    if (folder.isBlank() || folder.startsWith("//")) {
      throw new TarnException(
          ErrorCode.INVALID_OPTION,
          "Write jdbc:tarn:DIR with a warehouse's folder. For a server, use jdbc:postgresql://host:5433/tarn");
    }
    synchronized (OPEN) {
      try {
        Use use =
            OPEN.computeIfAbsent(Files.createDirectories(Path.of(folder)).toRealPath(), Use::new);
        use.users++;
        return use;
      } catch (IOException e) {
        throw TarnException.from(e);
      }
    }
  }
}
