package dev.tarn.engine.account;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.QueryLog;
import dev.tarn.core.table.Ddl;
import java.time.Instant;

/**
 * A user of the server.
 *
 * @param createdAt also tells this account from an earlier one of the same name
 */
public record Account(String name, Role role, ScramVerifier verifier, Instant createdAt) {
  /** Fails unless the account has a role. The action is a phrase such as "run INSERT". */
  public void require(Role needed, String action) {
    if (!role.includes(needed)) {
      throw new TarnException(
          ErrorCode.PERMISSION_DENIED,
          "User %s is a %s and may not %s: an admin can allow it with ALTER USER %s ROLE %s",
          name,
          role.word(),
          action,
          Ddl.name(name),
          needed.word());
    }
  }

  /** An admin sees everybody's statements. Others see their own, and not an earlier namesake's. */
  public boolean maySee(QueryLog.Entry statement) {
    return role.includes(Role.ADMIN)
        || (name.equals(statement.user()) && !statement.startedAt().isBefore(createdAt));
  }
}
