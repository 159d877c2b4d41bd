package dev.tarn.engine.dml;

import dev.tarn.core.change.Operation;
import dev.tarn.core.error.Cancellation;
import dev.tarn.core.store.Table;
import dev.tarn.core.table.TableName;
import dev.tarn.engine.dml.CommitGroup.Member;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Lets single rows that sessions write at the same time share a commit, which costs far more than a
 * row does. The first to arrive leads a {@link CommitGroup}, and others join it until the commit
 * before has ended. So a session that is alone never waits. Safe for many threads.
 */
public final class SharedCommits {
  private final Map<Target, CommitGroup> latest = new HashMap<>();

  /** What the rows of one commit have in common. */
  private record Target(TableName table, Operation operation) {}

  /**
   * Writes a row durably, or fails as it would have alone.
   *
   * @param table finds the table; only a leader has to
   * @return false if nothing was written, and the caller must take the table's writer itself
   */
  boolean write(TableName name, Supplier<Table> table, Operation operation, Member member) {
    Cancellation.check();
    Target target = new Target(name, operation);
    CommitGroup earlier;
    CommitGroup group;
    synchronized (latest) {
      earlier = latest.get(target);
      group = earlier != null && earlier.admit(member) ? earlier : new CommitGroup(member);
      latest.put(target, group);
    }
    if (!group.equals(earlier)) {
      try {
        if (earlier != null) {
          earlier.awaitBriefly();
        }
        group.write(table.get(), operation);
      } finally {
        group.end();
        synchronized (latest) {
          latest.remove(target, group);
        }
      }
    }
    return group.awaitVerdict(member);
  }
}
