package dev.tarn.kudu.client;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.store.ClientSettings;
import dev.tarn.core.table.KuduProperties;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The clusters that a warehouse's settings and tables name. It connects only when asked to. */
public final class Clusters implements AutoCloseable {
  private static final String MASTERS = "kudu.masters";

  private final Settings settings;
  private final Map<ClientSettings, KuduConnection> connections = new HashMap<>();

  public Clusters(Settings settings) {
    this.settings = settings;
  }

  /** The masters of a table with these properties; none if no cluster is set. */
  public List<String> mastersOf(Map<String, String> properties) {
    return Optional.ofNullable(properties.get(KuduProperties.MASTERS))
        .or(() -> settings.get(MASTERS))
        .or(() -> settings.get(KuduProperties.MASTERS))
        .stream()
        .flatMap(list -> Stream.of(list.split(",")))
        .map(String::strip)
        .filter(address -> !address.isEmpty())
        .toList();
  }

  /** The client's settings where a command gives none. */
  private ClientSettings defaults() {
    ClientSettings standard = ClientSettings.DEFAULT;
    return new ClientSettings(
        List.of(),
        standard.commitWait(),
        standard.bufferRows(),
        standard.workerThreads(),
        settings.duration("kudu.operation-timeout", standard.operationTimeout()),
        settings.duration("kudu.admin-operation-timeout", standard.adminTimeout()));
  }

  /** A shared connection to the masters that the client's settings name, or else the table does. */
  public synchronized KuduConnection connect(
      Map<String, String> properties, ClientSettings client) {
    List<String> masters = client.masters().isEmpty() ? mastersOf(properties) : client.masters();
    if (masters.isEmpty()) {
      throw new TarnException(
          ErrorCode.INVALID_SETTING,
          "No Kudu cluster is set: give '%s' in TBLPROPERTIES, or %s in tarn.yaml",
          KuduProperties.MASTERS,
          MASTERS);
    }
    ClientSettings given = defaults();
    ClientSettings standard = ClientSettings.DEFAULT;
    // A command's timeout that was left at its default yields to the warehouse's.
    ClientSettings resolved =
        new ClientSettings(
            masters,
            client.commitWait(),
            client.bufferRows(),
            client.workerThreads(),
            (client.operationTimeout().equals(standard.operationTimeout()) ? given : client)
                .operationTimeout(),
            (client.adminTimeout().equals(standard.adminTimeout()) ? given : client)
                .adminTimeout());
    return connections.computeIfAbsent(resolved, unused -> new KuduConnection(resolved, settings));
  }

  @Override
  public synchronized void close() {
    for (KuduConnection connection : connections.values()) {
      connection.close();
    }
    connections.clear();
  }
}
