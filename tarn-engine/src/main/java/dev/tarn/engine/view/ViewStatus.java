package dev.tarn.engine.view;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Storage;
import dev.tarn.core.table.TableName;
import dev.tarn.engine.materialized.Backlog;
import dev.tarn.engine.materialized.ViewDefinition;
import dev.tarn.engine.materialized.ViewProgress;
import dev.tarn.engine.materialized.ViewVersion;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How an analytical view stands now.
 *
 * @param detail why it is in that state; empty when it is fresh
 * @param pendingChanges how many changes it is behind, where that is known
 * @param stepSize null without a sequence column
 * @param lastRefreshMode {@code FULL} or {@code INCREMENTAL}
 * @param fullRefreshReason why every refresh is full, or null if it can be incremental
 * @param rowCount stored rows, which are partial results where there is a sequence column
 */
public record ViewStatus(
    TableName name,
    String id,
    State state,
    String detail,
    @Nullable Long pendingChanges,
    Storage storage,
    @Nullable Long stepSize,
    @Nullable BigDecimal maxSequence,
    @Nullable String lastRefreshMode,
    @Nullable Instant lastRefreshAt,
    @Nullable String fullRefreshReason,
    long rowCount,
    List<TableName> bases,
    String query) {

  /** The states that users see. */
  public enum State {
    UNUSABLE,
    FRESH,
    STALE,
    INVALID
  }

  static ViewStatus of(ViewVersion view) {
    ViewDefinition definition = view.view().definition();
    Optional<ViewProgress> progress = view.progress();
    Optional<String> invalidity;
    Long pending = null;
    long rowCount = 0;
    try {
      rowCount = view.rowCount();
      invalidity = view.invalidity();
      pending =
          invalidity.isPresent() ? null : view.backlog().map(Backlog::changeCount).orElse(null);
    } catch (TarnException e) {
      // Another client can drop a table in Kudu, and one such view must not hide all others.
      if (e.code() != ErrorCode.TABLE_NOT_FOUND) {
        throw e;
      }
      invalidity = Optional.of(e.getMessage());
    }
    State state = State.STALE;
    String detail;
    if (invalidity.isPresent()) {
      state = State.INVALID;
      detail = invalidity.get();
    } else if (progress.isEmpty()) {
      state = State.UNUSABLE;
      detail = "it has never been refreshed";
    } else if (!progress.get().missedRanges().isEmpty()) {
      detail =
          "it has missed changes in "
              + progress.get().missedRanges().size()
              + " of its sequence ranges";
    } else if (pending == null) {
      detail = "the changes since its refresh are not known";
    } else if (pending > 0) {
      detail = "its bases have changed";
    } else {
      state = State.FRESH;
      detail = "";
    }
    return new ViewStatus(
        view.view().name(),
        view.table().id(),
        state,
        detail,
        pending,
        definition.storage(),
        definition.sequenceColumn() == null ? null : definition.stepSize(),
        progress.flatMap(ViewProgress::maxSequenceValue).orElse(null),
        progress.map(last -> last.full() ? "FULL" : "INCREMENTAL").orElse(null),
        progress.map(ViewProgress::refreshedAt).orElse(null),
        definition.fullRefreshReason(),
        rowCount,
        definition.bases().stream().map(ViewDefinition.Base::tableName).toList(),
        definition.query());
  }
}
