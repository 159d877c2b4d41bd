package dev.tarn.server.postgres.session;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.server.postgres.protocol.SqlState;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** A connection's portals and cursors, which share their names. They end with the transaction. */
final class Portals {
  private static final int MOST_PORTALS = 100;

  private final Map<String, Portal> byName = new HashMap<>();
  private final Set<String> held = new HashSet<>();

  void requireFree(String name) {
    if (byName.containsKey(name) && !name.isEmpty()) {
      throw SqlState.DUPLICATE_CURSOR.failure("Cursor %s is open already: close it first", name);
    }
    if (byName.size() >= MOST_PORTALS) {
      throw new TarnException(
          ErrorCode.LIMIT_EXCEEDED,
          "This connection has %d portals open: close some",
          MOST_PORTALS);
    }
  }

  /** {@code hold} keeps it beyond the transaction. */
  void add(String name, Portal portal, boolean hold) {
    close(name);
    byName.put(name, portal);
    if (hold) {
      held.add(name);
    }
  }

  Portal get(String name) {
    Portal portal = byName.get(name);
    if (portal == null) {
      throw SqlState.NO_SUCH_CURSOR.failure(
          "There is no cursor or portal \"%s\": one lasts until its transaction ends", name);
    }
    return portal;
  }

  void close(String name) {
    held.remove(name);
    Portal portal = byName.remove(name);
    if (portal != null) {
      portal.close();
    }
  }

  void endTransaction() {
    byName.keySet().stream().filter(name -> !held.contains(name)).toList().forEach(this::close);
  }

  void closeAll() {
    held.clear();
    endTransaction();
  }
}
