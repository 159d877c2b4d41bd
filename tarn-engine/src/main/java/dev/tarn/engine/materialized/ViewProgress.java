package dev.tarn.engine.materialized;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.store.Commit;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.TableName;
import dev.tarn.engine.relation.Relation;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a view's last refresh left it. It is committed with the view's rows, so the names of these
 * components are a stored format.
 *
 * @param baseVersions by each base's id, the version that the rows reflect
 * @param maxSequence the highest sequence value seen, as a decimal number
 * @param missedRanges sequence ranges that had changes at those versions which no refresh has
 *     covered
 */
public record ViewProgress(
    Map<String, Long> baseVersions,
    boolean full,
    long refreshedAtMillis,
    @Nullable String maxSequence,
    List<Long> missedRanges) {
  private static final String KEY = "view.progress";
  private static final String MARK = "view.mark.";

  static Optional<ViewProgress> of(TableVersion version, TableName view) {
    return Optional.ofNullable(version.state().get(KEY))
        .map(text -> StoredJson.read(text, ViewProgress.class, view));
  }

  /** The marks of the bases' versions are entries of their own, which release 0.1.0 ignores. */
  public Commit commit(List<Relation> bases) {
    Map<String, String> state = new HashMap<>(Map.of(KEY, StoredJson.write(this)));
    bases.forEach(base -> state.put(MARK + base.table().id(), base.mark(base.version())));
    return new Commit("refresh", state);
  }

  boolean isInHistoryOf(Relation base, Map<String, String> viewState) {
    String id = base.table().id();
    String mark = viewState.getOrDefault(MARK + id, "");
    return mark.isEmpty() || mark.equals(base.mark(requireNonNull(baseVersions.get(id))));
  }

  public Instant refreshedAt() {
    return Instant.ofEpochMilli(refreshedAtMillis);
  }

  public Optional<BigDecimal> maxSequenceValue() {
    return Optional.ofNullable(maxSequence).map(BigDecimal::new);
  }
}
