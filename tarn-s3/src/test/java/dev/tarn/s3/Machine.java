package dev.tarn.s3;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.ChangeBatchBuilder;
import dev.tarn.core.change.Operation;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.engine.Engine;
import dev.tarn.engine.Result;
import dev.tarn.engine.Session;
import dev.tarn.lake.LakeStore;
import dev.tarn.lake.state.Tuning;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Tarn with a local folder of its own, and no work in the background. */
final class Machine implements AutoCloseable {
  final Path folder;
  final LakeStore store;
  private final Engine engine;
  private final Session session;
  private boolean closed;

  Machine(Path folder, Map<String, String> settings, Duration clockAhead) {
    Tuning usual = Tuning.defaults();
    Tuning tuning =
        new Tuning(
            Clock.offset(usual.clock(), clockAhead),
            Duration.ZERO,
            usual.maxLoggedCommitRows(),
            usual.maxLogRows(),
            // Every write goes to a file at once, before its commit.
            settings.containsKey("test.spill") ? 1 : usual.spillBytes(),
            usual.indexHeapBytes(),
            usual.deleteCacheBytes(),
            task -> {});
    DuckDb duck = DuckDb.open(folder.resolve("tmp"));
    this.folder = folder;
    this.store = LakeStore.open(folder, duck, tuning, Settings.of(settings), null);
    this.engine = new Engine(store, duck);
    this.session = engine.session(notice -> {});
  }

  void run(String... statements) {
    for (String statement : statements) {
      session.execute(statement).close();
    }
  }

  /** A query's rows, each as its values with spaces between. */
  List<String> rows(String query) {
    try (Result result = session.execute(query)) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        rows.add(
            IntStream.range(0, result.columns().size())
                .mapToObj(column -> String.valueOf(result.value(column)))
                .collect(joining(" ")));
      }
      return rows;
    }
  }

  List<String> viewsUsedBy(String query) {
    try (Result result = session.execute(query)) {
      return result.views();
    }
  }

  Table table(String name) {
    return store.table(TableName.of(name)).orElseThrow();
  }

  static void upsert(TableWriter writer, Object... row) {
    ChangeBatchBuilder builder = new ChangeBatchBuilder(writer.definition().schema());
    builder.add(Operation.UPSERT, row);
    try (ChangeBatch batch = builder.build()) {
      assertThat(writer.write(batch, TableWriter.OnRejection.STOP)).isEmpty();
    }
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      try (engine) {
        session.close();
      }
    }
  }
}
