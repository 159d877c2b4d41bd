package dev.tarn.engine.access;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Alteration;
import dev.tarn.core.table.KuduProperties;
import dev.tarn.core.table.Names;
import dev.tarn.duckdb.syntax.Sandbox;
import dev.tarn.engine.account.Account;
import dev.tarn.engine.account.Accounts;
import dev.tarn.engine.account.Role;
import dev.tarn.engine.query.QueryRunner;
import dev.tarn.engine.statement.Statement;
import dev.tarn.engine.statement.TableChange;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** The user behind a session of the server, whose rights are looked up for each statement. */
public final class Client {
  /** These make the server reach for a cluster or a table that the client names. */
  private static final Set<String> ADMIN_PROPERTIES =
      Set.of("kudu.master_addresses", "kudu.table_name", KuduProperties.EXTERNAL);

  private final Accounts accounts;
  private final Account atLogin;

  public Client(Accounts accounts, String user) {
    this.accounts = accounts;
    this.atLogin = accounts.find(user).orElseThrow(() -> gone(user));
  }

  public String name() {
    return atLogin.name();
  }

  /** The account as it is now. Fails if it was dropped. */
  public Account account() {
    return accounts
        .find(atLogin.name())
        .filter(account -> account.createdAt().equals(atLogin.createdAt()))
        .orElseThrow(() -> gone(atLogin.name()));
  }

  /** Fails unless the user may run the statement. Its queries are checked as they are bound. */
  public void authorize(Statement statement, Command command, QueryRunner runner) {
    Account account = account();
    if (statement instanceof Statement.AlterUser alter
        && alter.role() == null
        && Names.same(alter.name(), account.name())) {
      return;
    }
    Role needed = command.role();
    if (needed == null) {
      throw Sandbox.refusal("run this statement");
    }
    account.require(needed, "run " + command.words());
    for (String property : properties(statement).keySet()) {
      String key = Names.fold(property.strip());
      if (key.startsWith("tarn.")) {
        throw new TarnException(
            ErrorCode.PERMISSION_DENIED, "The property '%s' is Tarn's own: leave it out", property);
      }
      if (ADMIN_PROPERTIES.contains(key)) {
        account.require(Role.ADMIN, "set '" + property + "'");
      }
    }
    // A refresh hands its bounds straight to DuckDB.
    refreshBounds(statement).forEach(bound -> runner.describe("SELECT (" + bound + ")"));
  }

  private static Map<String, String> properties(Statement statement) {
    if (statement instanceof Statement.CreateTable create) {
      return create.layout().properties();
    }
    if (statement instanceof Statement.CreateAnalyticalView create) {
      return create.layout().properties();
    }
    if (statement instanceof Statement.AlterTable alter
        && alter.change() instanceof TableChange.Direct direct
        && direct.alteration() instanceof Alteration.SetProperties set) {
      return set.properties();
    }
    return Map.of();
  }

  private static List<String> refreshBounds(Statement statement) {
    Statement.RefreshOptions options = null;
    if (statement instanceof Statement.RefreshView refresh) {
      options = refresh.options();
    } else if (statement instanceof Statement.RefreshViews refresh) {
      options = refresh.options();
    }
    return options == null
        ? List.of()
        : Stream.of(options.from(), options.to()).filter(Objects::nonNull).toList();
  }

  private static TarnException gone(String user) {
    return new TarnException(ErrorCode.AUTHENTICATION_FAILED, "User %s no longer exists", user);
  }
}
