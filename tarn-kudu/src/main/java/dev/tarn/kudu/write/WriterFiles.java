package dev.tarn.kudu.write;

import dev.tarn.core.error.TarnException;
import dev.tarn.kudu.catalog.TableEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** The files that the writers of Kudu tables keep in a folder of the warehouse. */
public record WriterFiles(Path folder, Duration lockWait) {
  public WriterLock lock(TableEntry table) {
    return WriterLock.acquire(lockFile(table), table.name(), lockWait);
  }

  /** Whether a writer has uncommitted rows in a shared table, or died with some. */
  public boolean hasJournal(TableEntry table) {
    return Files.exists(journal(table));
  }

  /** For a table that is gone. */
  public void delete(TableEntry table) {
    try {
      Files.deleteIfExists(journal(table));
      Files.deleteIfExists(lockFile(table));
    } catch (IOException e) {
      throw TarnException.from(e);
    }
  }

  Path journal(TableEntry table) {
    return folder.resolve(table.id() + ".journal");
  }

  private Path lockFile(TableEntry table) {
    return folder.resolve(table.id() + ".lock");
  }
}
