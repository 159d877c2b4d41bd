package dev.tarn.engine;

import dev.tarn.core.store.Store;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.engine.parse.SourceText;
import dev.tarn.engine.parse.StatementSplitter;
import dev.tarn.engine.script.ScriptTarget;
import dev.tarn.lake.LakeStore;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** A real warehouse in a folder, with one session. */
public class TestWarehouse implements ScriptTarget, AutoCloseable {
  private final Supplier<Engine> opener;
  private final List<String> notices = new ArrayList<>();
  private Engine engine;
  private Session session;

  public TestWarehouse(Path folder) {
    this(folder, UnaryOperator.identity());
  }

  /** With another store around the embedded one. */
  public TestWarehouse(Path folder, UnaryOperator<Store> wrap) {
    this.opener =
        () -> {
          DuckDb duck = DuckDb.open(folder.resolve("tmp"));
          return new Engine(wrap.apply(LakeStore.open(folder, duck)), duck);
        };
    open();
  }

  @Override
  public Result execute(String sql) {
    return session.execute(sql);
  }

  public Engine engine() {
    return engine;
  }

  public Session session() {
    return session;
  }

  @Override
  public List<String> notices() {
    return notices;
  }

  /** Runs a script, and returns the rows of its last statement. */
  public List<List<Object>> run(String script) {
    return run(session, script);
  }

  public static List<List<Object>> run(Session session, String script) {
    List<List<Object>> rows = new ArrayList<>();
    for (SourceText statement : StatementSplitter.split(script)) {
      rows.clear();
      try (Result result = session.execute(statement)) {
        while (result.next()) {
          rows.add(IntStream.range(0, result.columns().size()).mapToObj(result::value).toList());
        }
      }
    }
    return rows;
  }

  /** The first cell that a script's last statement returns. */
  public Object value(String script) {
    return run(script).get(0).get(0);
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
    engine = opener.get();
    session = engine.session(notices::add);
  }
}
