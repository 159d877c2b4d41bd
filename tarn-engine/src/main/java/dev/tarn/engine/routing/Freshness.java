package dev.tarn.engine.routing;

import dev.tarn.duckdb.syntax.NotUnderstood;
import dev.tarn.engine.materialized.Backlog;
import dev.tarn.engine.materialized.ViewDefinition;
import dev.tarn.engine.materialized.ViewProgress;
import dev.tarn.engine.materialized.ViewVersion;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Whether a view's rows can be trusted now, and what it takes.
 *
 * @param correction the changes to lay over the view, or null if it is read as it is
 */
record Freshness(ViewVersion view, @Nullable Backlog correction, String detail) {
  /** Throws {@link NotUnderstood} with the reason if the view cannot be used. */
  static Freshness of(ViewVersion view, String timeZone, Duration stalenessPeriod) {
    ViewDefinition definition = view.view().definition();
    view.invalidity()
        .ifPresent(
            reason -> {
              throw new NotUnderstood("it is invalid: " + reason);
            });
    ViewProgress progress =
        view.progress().orElseThrow(() -> new NotUnderstood("it has never been refreshed"));
    if (definition.zoneDependent() && !definition.timeZone().equals(timeZone)) {
      throw new NotUnderstood(
          "it was computed in time zone " + definition.timeZone() + ", not " + timeZone);
    }
    if (!progress.missedRanges().isEmpty()) {
      throw new NotUnderstood(
          "it has missed changes: refresh it in full, or FROM and TO their sequence values");
    }
    boolean mayBeStale =
        !stalenessPeriod.isZero()
            && progress.refreshedAt().plus(stalenessPeriod).isAfter(Instant.now());
    if (mayBeStale && view.needsScanToFindChanges()) {
      return new Freshness(view, null, "not checked for changes, as staleness_period allows");
    }
    Backlog backlog = view.backlog().orElse(null);
    if (backlog != null && backlog.changeCount() == 0) {
      return new Freshness(view, null, "fresh");
    }
    if (mayBeStale) {
      return new Freshness(view, null, "stale and not corrected, as staleness_period allows");
    }
    if (definition.layout() == null) {
      throw new NotUnderstood(
          "it is stale, and cannot be corrected: " + definition.fullRefreshReason());
    }
    if (backlog == null) {
      throw new NotUnderstood("it is stale, and the changes since its refresh are not known");
    }
    if (backlog.changeCount() > backlog.baseRows() / 2) {
      throw new NotUnderstood(
          "it is stale by " + backlog.changeCount() + " changes, more than half of the rows");
    }
    long count = backlog.changeCount();
    return new Freshness(
        view, backlog, "stale, corrected with " + count + (count == 1 ? " change" : " changes"));
  }

  /** About how many rows an answer from the view reads. */
  long cost() {
    return view.rowCount() + (correction == null ? 0 : correction.changeCount());
  }
}
