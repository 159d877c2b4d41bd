package dev.tarn.lake.state;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.store.Table.VersionInfo;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.Snapshot;

/**
 * What Tarn records in the summary of each snapshot that it commits. The stamped snapshots form a
 * chain, which passes over those of other engines.
 *
 * @param info the version whose rows the snapshot holds
 * @param previous the id of the snapshot before it in the chain
 * @param stateBefore the earlier values of the state entries that it changed, empty for none
 */
public record Stamp(VersionInfo info, Kind kind, long previous, String stateBefore) {
  private static final String VERSION = "tarn.version";
  private static final String COMMITTED_AT = "tarn.committed-at";
  private static final String OPERATION = "tarn.operation";
  private static final String KIND = "tarn.kind";
  private static final String PREVIOUS = "tarn.previous";
  private static final String STATE_BEFORE = "tarn.state-before";

  /** How a snapshot stands to the version before it. */
  public enum Kind {
    /** It is a new version. */
    COMMIT,
    /** It holds the same rows, from the log or from other files. */
    REWRITE
  }

  static Stamp of(Snapshot snapshot) {
    Function<String, String> field = key -> requireNonNull(snapshot.summary().get(key), key);
    return new Stamp(
        new VersionInfo(
            Long.parseLong(field.apply(VERSION)),
            Instant.EPOCH.plus(Long.parseLong(field.apply(COMMITTED_AT)), ChronoUnit.MICROS),
            field.apply(OPERATION)),
        Kind.valueOf(field.apply(KIND)),
        Long.parseLong(field.apply(PREVIOUS)),
        field.apply(STATE_BEFORE));
  }

  public Map<String, String> toSummary() {
    return Map.of(
        VERSION, Long.toString(info.version()),
        COMMITTED_AT, Long.toString(ChronoUnit.MICROS.between(Instant.EPOCH, info.committedAt())),
        OPERATION, info.operation(),
        KIND, kind.name(),
        PREVIOUS, Long.toString(previous),
        STATE_BEFORE, stateBefore);
  }
}
