package dev.tarn.lake.commit;

import dev.tarn.lake.state.Head;
import dev.tarn.lake.state.LogPolicy;
import dev.tarn.lake.state.TableLoader;
import dev.tarn.lake.state.TableState;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** Takes and gives back the claim that {@link LogPolicy} describes. The caller holds the table. */
public final class LogClaim {
  // A lost log's versions may be on record, as in a view. So no later commit may reuse a number.
  private static final long LOST_VERSIONS = 1_000_000_000;

  private LogClaim() {}

  /** Makes sure that this machine may write the table, and returns its state after that. */
  public static TableState take(TableLoader loader, TableState latest) {
    LogPolicy policy = loader.warehouse().logPolicy();
    TableState state = latest;
    policy.checkWritable(loader.name(), state.head().metadata());
    if (policy.isGivenUp(state.head().metadata())) {
      state = change(loader, state, null).asVersion(state.version() + LOST_VERSIONS, "lost log");
    }
    if (policy.needsClaim(state.head().metadata())) {
      state = change(loader, state, policy.machine()).asRewriteOf(state.info());
    }
    return state;
  }

  /**
   * Commits what another engine did as the version that gives up a lost log. Taking the next number
   * would reuse one of that log's.
   */
  public static void giveUpWith(SnapshotCommit commit, Head head) {
    commit
        .withMetadata(withOwner(head, null))
        .asVersion(head.version() + LOST_VERSIONS, "external");
  }

  /** Lets other machines write again, if nothing is left in this one's log. */
  public static void release(TableLoader loader, TableState state) {
    if (state.log().isEmpty()
        && loader.warehouse().logPolicy().isClaimedHere(state.head().metadata())) {
      change(loader, state, null).asRewriteOf(state.info());
    }
  }

  private static SnapshotCommit change(
      TableLoader loader, TableState state, @Nullable String owner) {
    return SnapshotCommit.after(loader, state, new FileChanges(state.base().files()))
        .withMetadata(withOwner(state.head(), owner));
  }

  private static TableMetadata withOwner(Head head, @Nullable String owner) {
    TableMetadata.Builder metadata = TableMetadata.buildFrom(head.metadata());
    if (owner == null) {
      metadata.removeProperties(Set.of(LogPolicy.OWNER));
    } else {
      metadata.setProperties(Map.of(LogPolicy.OWNER, owner));
    }
    return metadata.build();
  }
}
