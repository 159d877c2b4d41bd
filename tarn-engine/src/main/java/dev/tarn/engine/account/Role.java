package dev.tarn.engine.account;

import dev.tarn.core.table.Names;
import java.util.Arrays;
import java.util.Optional;

/** What an account may do. Each role can do all that those before it can. */
public enum Role {
  /** Queries. */
  READER,
  /** Changes rows, tables and views. */
  WRITER,
  /** Manages accounts. */
  ADMIN;

  public boolean includes(Role other) {
    return compareTo(other) >= 0;
  }

  /** The role as SQL and the stored accounts spell it. */
  public String word() {
    return Names.fold(name());
  }

  public static Optional<Role> find(String word) {
    return Arrays.stream(values()).filter(role -> Names.same(role.name(), word)).findAny();
  }
}
