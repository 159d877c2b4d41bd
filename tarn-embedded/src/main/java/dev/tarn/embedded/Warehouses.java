package dev.tarn.embedded;

import dev.tarn.core.settings.Settings;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.embedded.relay.RelayClient;
import dev.tarn.engine.Engine;
import dev.tarn.lake.LakeStore;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Puts the engine together with the stores that a warehouse's settings name. */
public final class Warehouses {
  private Warehouses() {}

  /** Opens a warehouse with the settings in its folder, creating it if need be. */
  public static Engine open(Path folder) {
    return open(folder, SettingsFile.read(folder, System.getenv()), unused -> {});
  }

  /** One DuckDB serves the engine and the stores, within one memory limit. */
  public static Engine open(Path folder, Settings settings, Consumer<String> notices) {
    DuckDb duck = DuckDb.open(folder.resolve("tmp"));
    try {
      LakeStore lake = LakeStore.open(folder, duck);
      if (settings.flag("relay", settings.get("spark.master").isEmpty())) {
        lake.relayWritersThrough(new RelayClient(folder));
      }
      return new Engine(lake, duck);
    } catch (RuntimeException failure) {
      duck.close();
      throw failure;
    }
  }
}
