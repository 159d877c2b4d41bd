package dev.tarn.engine.account;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.time.Instant;
import java.util.Base64;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * All accounts, as one document, so that a rule over all of them holds between processes.
 *
 * @param served whether a server has started on the warehouse
 * @param secret gives names that have no account a salt that is the same each time
 */
record Roster(boolean served, String secret, SortedMap<String, Account> accounts) {
  private static final int FORMAT = 1;
  private static final ObjectMapper JSON = new ObjectMapper();

  static Roster empty() {
    String secret = Base64.getEncoder().encodeToString(ScramVerifier.randomBytes(32));
    return new Roster(false, secret, new TreeMap<>());
  }

  static Roster read(String text) {
    JsonNode root;
    try {
      root = JSON.readTree(text);
    } catch (JsonProcessingException withSecrets) {
      throw damaged();
    }
    if (root.path("format").asInt() != FORMAT) {
      throw new TarnException(
          ErrorCode.UNSUPPORTED_FORMAT,
          "The accounts are stored in format %s: use a newer Tarn",
          root.path("format").asText());
    }
    SortedMap<String, Account> accounts = new TreeMap<>();
    for (JsonNode user : root.path("users")) {
      Account account =
          new Account(
              user.path("name").asText(),
              Role.find(user.path("role").asText()).orElseThrow(Roster::damaged),
              ScramVerifier.parse(user.path("verifier").asText()).orElseThrow(Roster::damaged),
              Instant.parse(user.path("created-at").asText()));
      accounts.put(account.name(), account);
    }
    return new Roster(root.path("served").asBoolean(), root.path("secret").asText(), accounts);
  }

  String write() {
    ObjectNode root =
        JSON.createObjectNode().put("format", FORMAT).put("served", served).put("secret", secret);
    for (Account account : accounts.values()) {
      root.withArray("users")
          .addObject()
          .put("name", account.name())
          .put("role", account.role().word())
          .put("verifier", account.verifier().stored())
          .put("created-at", account.createdAt().toString());
    }
    return root.toString();
  }

  /** With another account under a name, or with none. */
  Roster with(String name, @Nullable Account account) {
    SortedMap<String, Account> changed = new TreeMap<>(accounts);
    changed.compute(name, (key, before) -> account);
    return new Roster(served, secret, changed);
  }

  boolean hasAdmin() {
    return accounts.values().stream().anyMatch(account -> account.role() == Role.ADMIN);
  }

  private static TarnException damaged() {
    return new TarnException(
        ErrorCode.DATA_DAMAGED, "The stored accounts cannot be read: restore the catalog");
  }
}
