package dev.tarn.cli.command;

import dev.tarn.duckdb.DuckDb;
import dev.tarn.engine.Engine;
import dev.tarn.lake.LakeStore;
import java.nio.file.Path;

/** Puts the engine together with the embedded store. */
public final class Warehouses {
  private Warehouses() {}

  /** Opens a warehouse, creating it if need be. One DuckDB serves both, within one memory limit. */
  public static Engine open(Path folder) {
    DuckDb duck = DuckDb.open(folder.resolve("tmp"));
    return new Engine(LakeStore.open(folder, duck), duck);
  }
}
