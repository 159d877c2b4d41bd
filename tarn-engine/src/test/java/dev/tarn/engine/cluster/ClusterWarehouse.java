package dev.tarn.engine.cluster;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.store.Store;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.engine.Engine;
import dev.tarn.engine.Result;
import dev.tarn.engine.Session;
import dev.tarn.engine.TestWarehouse;
import dev.tarn.engine.script.ScriptTarget;
import dev.tarn.lake.LakeStore;
import dev.tarn.lake.state.Tuning;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A real warehouse with one session, whose heavy work runs on a {@link ThreadCluster}. */
public final class ClusterWarehouse implements ScriptTarget, AutoCloseable {
  private final Path folder;
  private final int slots;
  private final List<String> notices = new ArrayList<>();
  private ThreadCluster cluster;
  private Engine engine;
  private Session session;

  public ClusterWarehouse(Path folder, int slots) {
    this.folder = folder;
    this.slots = slots;
    open();
  }

  public ThreadCluster cluster() {
    return cluster;
  }

  public Store store() {
    return engine.store();
  }

  public Session session() {
    return session;
  }

  /** Runs a script, and returns the rows of its last statement. */
  @CanIgnoreReturnValue
  public List<List<Object>> run(String script) {
    return TestWarehouse.run(session, script);
  }

  @Override
  public Result execute(String sql) {
    return session.execute(sql);
  }

  @Override
  public List<String> notices() {
    return notices;
  }

  @Override
  public void reopen() {
    close();
    open();
  }

  @Override
  public void close() {
    session.close();
    engine.close();
  }

  private void open() {
    DuckDb duck = DuckDb.open(folder.resolve("tmp"));
    cluster = new ThreadCluster(folder.resolve("tmp/executor"), slots);
    engine =
        new Engine(LakeStore.open(folder, duck, Tuning.defaults(), Settings.NONE, cluster), duck);
    session = engine.session(notices::add);
  }
}
