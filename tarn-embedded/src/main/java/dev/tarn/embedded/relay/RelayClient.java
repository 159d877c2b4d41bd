package dev.tarn.embedded.relay;

import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;

/**
 * Gets a table's writer from the warehouse's server, if one is running. It asks anew each time, so
 * a server may come and go during a long command.
 */
public final class RelayClient implements Function<Table, Optional<TableWriter>> {
  private final Path warehouse;

  public RelayClient(Path warehouse) {
    this.warehouse = warehouse;
  }

  /** Empty if the caller is to take the table's lock itself, which is always safe. */
  @Override
  public Optional<TableWriter> apply(Table table) {
    Link link = Files.exists(Link.socketOf(warehouse)) ? Link.toServerOf(warehouse) : null;
    if (link == null) {
      return Optional.empty();
    }
    try {
      link.send(table.name(), table.id());
      link.answer();
      return Optional.of(new RelayedWriter(link, table.name()));
    } catch (IOException serverStopped) {
      link.close();
      return Optional.empty();
    } catch (RuntimeException e) {
      link.close();
      throw e;
    }
  }
}
