package dev.tarn.embedded;

import dev.tarn.core.module.OptionalModule;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.task.Cluster;
import dev.tarn.core.task.ClusterProvider;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.embedded.relay.RelayClient;
import dev.tarn.engine.Engine;
import dev.tarn.kudu.KuduStore;
import dev.tarn.lake.LakeStore;
import dev.tarn.lake.io.ObjectStoreProvider;
import dev.tarn.lake.state.Tuning;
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
    Cluster cluster =
        settings.get("spark.master").map(master -> connect(master, settings, notices)).orElse(null);
    DuckDb duck = DuckDb.open(folder.resolve("tmp"));
    try {
      LakeStore lake = LakeStore.open(folder, duck, Tuning.defaults(), settings, cluster);
      // A server cannot run this process's Spark jobs for it.
      if (settings.flag("relay", cluster == null)) {
        lake.relayWritersThrough(new RelayClient(folder));
      }
      return new Engine(KuduStore.around(lake, folder, settings), duck);
    } catch (RuntimeException failure) {
      try (duck;
          cluster) {
        throw failure;
      }
    }
  }

  private static Cluster connect(String master, Settings settings, Consumer<String> notices) {
    if (settings
        .get("storage.location")
        .filter(location -> location.startsWith("s3"))
        .isPresent()) {
      // Executors get the modules that are loaded by now.
      OptionalModule.S3.service(ObjectStoreProvider.class, notices);
    }
    return OptionalModule.SPARK
        .service(ClusterProvider.class, notices)
        .connect(master, settings.under("spark"), notices);
  }
}
