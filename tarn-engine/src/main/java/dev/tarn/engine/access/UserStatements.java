package dev.tarn.engine.access;

import dev.tarn.engine.account.Accounts;
import dev.tarn.engine.context.Outcome;
import dev.tarn.engine.statement.Statement;

/** {@code CREATE USER}, {@code ALTER USER} and {@code DROP USER}. */
public final class UserStatements {
  private final Accounts accounts;

  public UserStatements(Accounts accounts) {
    this.accounts = accounts;
  }

  public Outcome create(Statement.CreateUser create) {
    if (!create.ifNotExists() || accounts.find(create.name()).isEmpty()) {
      accounts.create(create.name(), create.role(), create.verifier());
    }
    return Outcome.DONE;
  }

  public Outcome alter(Statement.AlterUser alter) {
    accounts.alter(alter.name(), alter.role(), alter.verifier());
    return Outcome.DONE;
  }

  public Outcome drop(Statement.DropUser drop) {
    if (!drop.ifExists() || accounts.find(drop.name()).isPresent()) {
      accounts.drop(drop.name());
    }
    return Outcome.DONE;
  }
}
