package dev.tarn.engine.view;

import dev.tarn.core.change.Operation;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.scan.Scan;
import dev.tarn.core.share.BatchStream;
import dev.tarn.core.share.RowBlock;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.task.TaskContext;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

/**
 * The states that a share was sent, in temporary files. Only the task's thread may take its blocks,
 * and DuckDB would read them on its own.
 */
final class ReceivedStates implements AutoCloseable {
  private final Path added;
  private final Path removed;
  private final TaskContext context;
  private final TableSchema schema;
  private long addedRows;
  private long removedRows;

  ReceivedStates(TaskContext context, TableSchema schema) {
    this.context = context;
    this.schema = schema;
    this.added = context.scratch().resolve("added-" + UUID.randomUUID());
    this.removed = context.scratch().resolve("removed-" + UUID.randomUUID());
  }

  void drain() {
    try (BatchStream plus = stream(added);
        BatchStream minus = stream(removed)) {
      while (context.received().hasNext()) {
        try (RowBlock block = RowBlock.read(context.received().next(), schema)) {
          // A block comes from one task, and so has one sign.
          (block.batch().operation(0) == Operation.DELETE ? minus : plus)
              .add(block.batch().vectors());
        }
      }
      addedRows = plus.rows();
      removedRows = minus.rows();
    } catch (IOException e) {
      throw TarnException.from(e);
    }
  }

  Scan added() {
    return scan(added, addedRows);
  }

  Scan removed() {
    return scan(removed, removedRows);
  }

  private BatchStream stream(Path file) throws IOException {
    return new BatchStream(schema.columns(), new BufferedOutputStream(Files.newOutputStream(file)));
  }

  private static Scan scan(Path file, long rows) {
    return new Scan(
        List.of(BatchStream.part(rows, () -> new BufferedInputStream(Files.newInputStream(file)))),
        0);
  }

  @Override
  public void close() {
    try {
      Files.deleteIfExists(added);
      Files.deleteIfExists(removed);
    } catch (IOException e) {
      throw TarnException.from(e);
    }
  }
}
