package dev.tarn.server.postgres.session;

import dev.tarn.core.table.Names;
import dev.tarn.engine.Session;
import dev.tarn.engine.context.Outcome;
import dev.tarn.server.postgres.sql.Words;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * {@code SET}, {@code SHOW} and the other statements that drivers and pools send about a session.
 */
final class SessionStatements {
  static final Set<String> FIRST_WORDS =
      Set.of("set", "reset", "show", "discard", "deallocate", "unlisten");

  private final Session session;
  private final Variables variables;
  private final Transaction transaction;
  private final Portals portals;
  private final PreparedQueries prepared;

  SessionStatements(
      Session session,
      Variables variables,
      Transaction transaction,
      Portals portals,
      PreparedQueries prepared) {
    this.session = session;
    this.variables = variables;
    this.transaction = transaction;
    this.portals = portals;
    this.prepared = prepared;
  }

  /** Empty if the statement is the engine's after all, as {@code SHOW TABLES} is. */
  Optional<Answer> run(Words words) {
    return switch (words.name()) {
      case "set" -> Optional.of(set(words));
      case "reset" -> Optional.of(reset(words));
      case "show" -> show(words);
      case "discard" -> Optional.of(discard(words));
      case "deallocate" -> deallocate(words);
      default -> Optional.of(Answer.done("UNLISTEN"));
    };
  }

  /** Null restores the default. {@code local} lasts only to the end of the transaction. */
  void assign(String name, @Nullable String value, boolean local) {
    if (transaction.isInBlock()) {
      variables.setInBlock(name, value, local);
    } else if (!local) {
      variables.set(name, value);
    }
  }

  private Answer set(Words words) {
    if (words.take("session", "characteristics", "as", "transaction")) {
      Boolean readOnly = transaction.modes(words).readOnly();
      if (readOnly != null) {
        assign(Variables.DEFAULT_READ_ONLY, readOnly.toString(), false);
      }
    } else if (words.take("transaction")) {
      transaction.apply(transaction.modes(words));
    } else if (!words.take("session", "authorization", "default")) {
      boolean local = words.take("local");
      words.take("session");
      String name = name(words);
      words.takeAny("to", "=");
      boolean restores = words.take("default") || (name.equals("timezone") && words.take("local"));
      String value = restores ? null : values(words);
      words.expectEnd();
      assign(name, value, local);
    }
    return Answer.done("SET");
  }

  private Answer reset(Words words) {
    if (words.take("all")) {
      variables.resetAll();
    } else if (!words.take("session", "authorization")) {
      String name = name(words);
      words.expectEnd();
      assign(name, null, false);
    }
    return Answer.done("RESET");
  }

  private Optional<Answer> show(Words words) {
    if (words.take("all")) {
      List<List<@Nullable Object>> rows =
          variables.all().entrySet().stream()
              .map(setting -> Outcome.row(setting.getKey(), setting.getValue(), ""))
              .toList();
      return Optional.of(Answer.text("SHOW", List.of("name", "setting", "description"), rows))
          .filter(answer -> words.atEnd());
    }
    String name = name(words);
    if (!words.atEnd() || Set.of("tables", "schemas", "databases", "users").contains(name)) {
      return Optional.empty();
    }
    return Optional.of(
        Answer.text(
            "SHOW", List.of(Variables.spelling(name)), List.of(Outcome.row(variables.get(name)))));
  }

  private Answer discard(Words words) {
    String what = words.name();
    if (what.equals("all")) {
      portals.closeAll();
      forgetStatements();
      variables.resetAll();
    }
    return Answer.done("DISCARD " + what.toUpperCase(Locale.ROOT));
  }

  private Optional<Answer> deallocate(Words words) {
    words.take("prepare");
    if (words.take("all")) {
      forgetStatements();
      return Optional.of(Answer.done("DEALLOCATE ALL"));
    }
    return prepared.remove(words.name())
        ? Optional.of(Answer.done("DEALLOCATE"))
        : Optional.empty();
  }

  private void forgetStatements() {
    prepared.clear();
    session.deallocateAll();
  }

  private static String name(Words words) {
    if (words.take("time", "zone")) {
      return "timezone";
    }
    if (words.take("transaction", "isolation", "level")) {
      return "transaction_isolation";
    }
    if (words.take("names")) {
      return "client_encoding";
    }
    StringJoiner name = new StringJoiner(".");
    do {
      name.add(Names.fold(words.name()));
    } while (words.take("."));
    return name.toString();
  }

  private static String values(Words words) {
    StringJoiner values = new StringJoiner(", ");
    do {
      values.add(words.value());
    } while (words.take(","));
    return values.toString();
  }
}
