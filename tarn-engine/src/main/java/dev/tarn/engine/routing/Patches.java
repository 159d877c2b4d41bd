package dev.tarn.engine.routing;

import dev.tarn.core.table.TableName;
import dev.tarn.engine.materialized.Backlog;
import dev.tarn.engine.materialized.Patch;
import dev.tarn.engine.materialized.ViewVersion;
import dev.tarn.engine.relation.DuckSession;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A session's latest patch of each stale view, so that a dashboard's queries share one correction.
 */
public final class Patches {
  private final DuckSession duck;
  private final Map<TableName, Kept> byView = new HashMap<>();

  private record Kept(List<String> versions, Patch patch) {}

  public Patches(DuckSession duck) {
    this.duck = duck;
  }

  /** The route's states with its correction, given a query for the stored ones. */
  public String corrected(Route route, String stored) {
    ViewVersion view = route.view();
    Backlog backlog = route.correction();
    List<String> versions =
        Stream.concat(Stream.of(view), view.bases().stream())
            .map(r -> r.table().id() + "@" + r.version())
            .toList();
    Kept kept = byView.get(view.view().name());
    if (kept != null && !kept.versions.equals(versions)) {
      byView.remove(view.view().name());
      kept.patch.close();
      kept = null;
    }
    if (backlog == null) {
      return stored;
    }
    if (kept == null) {
      kept =
          new Kept(
              versions,
              new Patch(
                  duck.connection(),
                  view.view().plan().orElseThrow(),
                  view.stored().rows(),
                  backlog));
      byView.put(view.view().name(), kept);
    }
    if (route.needsRecovery()) {
      kept.patch.recover(backlog);
    }
    return kept.patch.over(stored);
  }
}
