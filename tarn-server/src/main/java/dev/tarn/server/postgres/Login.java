package dev.tarn.server.postgres;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import dev.tarn.engine.account.Account;
import dev.tarn.engine.account.Accounts;
import dev.tarn.engine.account.ScramVerifier;
import dev.tarn.server.postgres.protocol.Link;
import dev.tarn.server.postgres.protocol.Message;
import dev.tarn.server.postgres.protocol.Replies;
import dev.tarn.server.postgres.protocol.SqlState;
import dev.tarn.server.security.Guesses;
import io.netty.buffer.ByteBuf;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * A client that has said who it is and proved it.
 *
 * @param parameters the settings that it asked for
 */
record Login(Account account, Map<String, String> parameters) {
  private static final String DATABASE = "tarn";
  private static final int PROTOCOL = 3;
  private static final Pattern OPTION =
      Pattern.compile("(?:-c\\s*|--)([^=\\s]++)=((?:[^\\\\\\s]++|\\\\.)*+)");

  static Login perform(Link link, Accounts accounts, Guesses guesses, boolean requiresTls) {
    Map<String, String> parameters = readStartup(link);
    String user = parameters.remove("user");
    String database = parameters.remove("database");
    if (user == null) {
      throw SqlState.LOGIN_REFUSED.failure("The client named no user");
    }
    if (requiresTls && link.tls().isEmpty()) {
      throw SqlState.LOGIN_REFUSED.failure(
          "This server takes only TLS: connect with sslmode=require");
    }

    Optional<Account> account = accounts.find(user);
    ScramVerifier verifier = account.map(Account::verifier).orElseGet(() -> accounts.decoy(user));
    ScramExchange scram = new ScramExchange(link, verifier);
    Optional<String> signature = scram.verify();
    link.pause(guesses.queue(link.clientAddress(), user, signature.isPresent()));
    if (signature.isEmpty() || account.isEmpty()) {
      throw new TarnException(
          ErrorCode.AUTHENTICATION_FAILED, "password authentication failed for user \"%s\"", user);
    }
    scram.confirm(signature.get());
    // A client that was given no database asks for one named like its user.
    if (!(database == null
        || database.isEmpty()
        || database.equals(user)
        || Names.same(database, DATABASE))) {
      throw SqlState.NO_SUCH_DATABASE.failure(
          "database \"%s\" does not exist: the only one is %s", database, DATABASE);
    }
    if (!Set.of("false", "off", "0", "no")
        .contains(parameters.getOrDefault("replication", "off"))) {
      throw SqlState.LOGIN_REFUSED.failure("Tarn has no replication protocol: use changes()");
    }
    parameters.remove("replication");
    return new Login(account.get(), withOptions(parameters));
  }

  private static Map<String, String> readStartup(Link link) {
    Message startup = link.take(Duration.ZERO, true);
    int major = startup.uint16();
    int minor = startup.uint16();
    if (major != PROTOCOL) {
      throw SqlState.PROTOCOL_VIOLATION.failure(
          "Protocol %d.%d is not supported: use 3.0", major, minor);
    }
    Map<String, String> parameters = new LinkedHashMap<>();
    List<String> extensions = new ArrayList<>();
    for (String name = startup.string(); !name.isEmpty(); name = startup.string()) {
      String value = startup.string();
      if (name.startsWith("_pq_.")) {
        extensions.add(name);
      } else {
        parameters.put(name, value);
      }
    }
    if (minor > 0 || !extensions.isEmpty()) {
      ByteBuf offer =
          link.replies().begin('v').writeInt(PROTOCOL << 16).writeInt(extensions.size());
      extensions.forEach(name -> Replies.string(offer, name));
      link.replies().end();
    }
    return parameters;
  }

  /** Spells out {@code options}, which holds settings as {@code -c name=value}. */
  private static Map<String, String> withOptions(Map<String, String> parameters) {
    Map<String, String> all = new LinkedHashMap<>();
    OPTION
        .matcher(Objects.requireNonNullElse(parameters.remove("options"), ""))
        .results()
        .forEach(
            found ->
                all.put(
                    found.group(1).replace('-', '_'), found.group(2).replaceAll("\\\\(.)", "$1")));
    all.putAll(parameters);
    return all;
  }
}
