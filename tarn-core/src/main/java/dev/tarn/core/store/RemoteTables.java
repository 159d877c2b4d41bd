package dev.tarn.core.store;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A Kudu cluster's tables under their own names, whether or not the warehouse lists them. */
public interface RemoteTables extends AutoCloseable {
  /** A {@link Store} that can reach such a cluster. */
  interface Provider {
    RemoteTables remoteTables(ClientSettings settings);
  }

  /** Connects to the masters that the settings name. */
  static RemoteTables connect(Store store, ClientSettings settings) {
    if (store instanceof Provider provider) {
      return provider.remoteTables(settings);
    }
    throw new TarnException(
        ErrorCode.NOT_SUPPORTED,
        "This warehouse was opened without Kudu's client, so it cannot write to the Kudu cluster at %s",
        String.join(",", settings.masters()));
  }

  /** The table of exactly this name. */
  Optional<Table> table(String name);

  /** The {@linkplain TableVersion#state state} of each table that this warehouse has written to. */
  List<Map<String, String>> states();

  @Override
  void close();
}
