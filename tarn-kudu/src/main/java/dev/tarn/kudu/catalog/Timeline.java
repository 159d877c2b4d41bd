package dev.tarn.kudu.catalog;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Tarn's recent commits to a table, and for an exclusive table the moments at which Kudu holds just
 * their rows.
 *
 * @param floor no version before it can be read
 * @param commits oldest first, and never empty
 * @param cleanSince from then on Kudu holds the latest commit's rows, until a writer opens
 * @param open the writer whose uncommitted rows may be in Kudu
 */
public record Timeline(long floor, List<Mark> commits, long cleanSince, @Nullable Open open) {
  private static final int KEPT_COMMITS = 100;

  /**
   * One commit.
   *
   * @param heldUntil the last moment at which Kudu is known to hold its rows
   */
  public record Mark(long version, String operation, long heldUntil) {}

  /**
   * A writer at work.
   *
   * @param since a moment before its first write
   * @param holder the same for all writers that one lock file keeps apart
   * @param renewedAtMillis when it last showed that it is alive
   */
  public record Open(long since, String holder, long renewedAtMillis) {}

  public static Timeline starting(long now, String operation) {
    return new Timeline(now, List.of(new Mark(now, operation, now)), now, null);
  }

  public long latest() {
    return commits.get(commits.size() - 1).version();
  }

  /** No version or moment that was recorded is later. */
  public long horizon() {
    return Math.max(Math.max(floor, cleanSince), open == null ? 0 : open.since());
  }

  /**
   * When to read a version of an exclusive table. Later is better, since Kudu's history expires.
   *
   * @param settled a moment that no writer who has yet to open can write before
   */
  public OptionalLong momentOf(long version, long settled) {
    if (version < floor) {
      return OptionalLong.empty();
    }
    if (version == latest()) {
      return OptionalLong.of(open == null ? Math.max(cleanSince, settled) : open.since());
    }
    if (version < commits.get(0).version()) {
      return OptionalLong.of(version);
    }
    return commits.stream()
        .filter(mark -> mark.version() == version)
        .mapToLong(Mark::heldUntil)
        .findAny();
  }

  public Timeline opened(Open writer) {
    return new Timeline(floor, commits, cleanSince, writer);
  }

  public Timeline undone(long now) {
    return new Timeline(floor, commits, now, null);
  }

  Timeline committed(long version, String operation) {
    List<Mark> next =
        new ArrayList<>(commits.subList(commits.size() < KEPT_COMMITS ? 0 : 1, commits.size()));
    Mark last = next.remove(next.size() - 1);
    next.add(new Mark(last.version(), last.operation(), open == null ? version : open.since()));
    next.add(new Mark(version, operation, version));
    return new Timeline(floor, next, version, null);
  }

  Timeline from(long moment) {
    return new Timeline(moment, commits, cleanSince, open);
  }
}
