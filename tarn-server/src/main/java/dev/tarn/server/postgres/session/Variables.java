package dev.tarn.server.postgres.session;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.engine.Session;
import dev.tarn.engine.account.Account;
import dev.tarn.engine.account.Role;
import dev.tarn.engine.system.Inventory;
import dev.tarn.server.postgres.protocol.Replies;
import dev.tarn.server.postgres.protocol.SqlState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A connection's settings under PostgreSQL's names. The engine keeps those that affect queries. One
 * that would change how values look is refused unless it asks for what Tarn does anyway.
 */
final class Variables {
  static final String READ_ONLY = "transaction_read_only";
  static final String DEFAULT_READ_ONLY = "default_transaction_read_only";

  private static final int MOST_CUSTOM = 100;
  private static final int LONGEST_VALUE = 10_000;
  private static final String ZONE = "timezone";
  private static final String TRUTH = "(?i)on|true|yes|1";
  private static final Map<String, String> ALIASES =
      Map.of("search_path", "schema", "time_zone", ZONE);
  private static final Map<String, String> SPELLINGS =
      Map.of(ZONE, "TimeZone", "datestyle", "DateStyle", "intervalstyle", "IntervalStyle");
  private static final List<String> REPORTED =
      List.of(
          "application_name",
          "client_encoding",
          "datestyle",
          DEFAULT_READ_ONLY,
          "in_hot_standby",
          "integer_datetimes",
          "intervalstyle",
          "is_superuser",
          "server_encoding",
          "server_version",
          "session_authorization",
          "standard_conforming_strings",
          ZONE);

  /** Each has its one value, and after a bar a pattern for what a client may ask for instead. */
  private static final Map<String, String> FIXED =
      table(
          """
          bytea_output = hex
          client_encoding = UTF8|utf-?8|unicode|sql_ascii
          datestyle = ISO, MDY|(iso|mdy|dmy|ymd|[, ]){1,5}
          default_transaction_isolation = read committed|read uncommitted
          in_hot_standby = off
          integer_datetimes = on
          intervalstyle = postgres
          lc_collate = C
          lc_ctype = C.UTF-8
          max_identifier_length = 63
          max_index_keys = 32
          password_encryption = scram-sha-256
          role = none
          server_encoding = UTF8
          server_version = 15.0 (Tarn)
          server_version_num = 150000
          standard_conforming_strings = on|true
          transaction_isolation = read committed|read uncommitted
          """);

  /** These take any value. Most have no effect. */
  private static final Map<String, String> FREE =
      table(
          """
          application_name =
          check_function_bodies = on
          client_min_messages = notice
          default_table_access_method = heap
          default_tablespace =
          default_transaction_read_only = off
          enable_seqscan = on
          escape_string_warning = on
          extra_float_digits = 1
          geqo = on
          idle_in_transaction_session_timeout = 0
          idle_session_timeout = 0
          jit = off
          lc_messages = C
          lc_monetary = C
          lock_timeout = 0
          row_security = on
          ssl_renegotiation_limit = 0
          synchronize_seqscans = on
          synchronous_commit = on
          transaction_read_only =
          transaction_timeout = 0
          work_mem = 4MB
          xmloption = content
          """);

  private final Session session;
  private final Map<String, String> identity;
  private final Map<String, String> changed = new HashMap<>();
  private final Map<String, String> atStartup = new HashMap<>();
  private final Map<String, String> reported = new HashMap<>();
  private final Map<String, String> onRollback = new HashMap<>();
  private final Map<String, String> onCommit = new HashMap<>();
  private boolean mayHaveNews = true;

  Variables(Session session, Account account) {
    this.session = session;
    this.identity =
        Map.of(
            "session_authorization",
            account.name(),
            "is_superuser",
            account.role() == Role.ADMIN ? "on" : "off");
  }

  static String spelling(String name) {
    return SPELLINGS.getOrDefault(name, name);
  }

  /** Applies what the client asked for as it connected, which {@code RESET} then returns to. */
  void start(Map<String, String> parameters) {
    parameters.forEach(
        (name, value) -> {
          set(name, value);
          atStartup.put(key(name), get(name));
        });
  }

  Map<String, String> all() {
    Map<String, String> all = new TreeMap<>();
    Stream.of(FIXED, FREE, identity, changed, session.settings(), Map.of("search_path", ""))
        .flatMap(names -> names.keySet().stream())
        .forEach(name -> all.put(name, get(name)));
    return all;
  }

  String get(String name) {
    String key = key(name);
    if (key.equals(READ_ONLY)) {
      return isReadOnly() ? "on" : "off";
    }
    if (FIXED.containsKey(key)) {
      return FIXED.get(key).split("\\|", 2)[0];
    }
    return Stream.of(changed, FREE, identity, session.settings())
        .map(values -> values.get(key))
        .filter(Objects::nonNull)
        .findFirst()
        .orElseThrow(() -> unknown(name));
  }

  /** Null restores the value that the connection started with. */
  void set(String name, @Nullable String given) {
    String key = key(name);
    String value = given == null ? atStartup.get(key) : given;
    mayHaveNews = true;
    if (FIXED.containsKey(key)) {
      if (value != null
          && !value.equalsIgnoreCase(get(key))
          && !Names.fold(value).matches(FIXED.get(key))) {
        throw new TarnException(
            ErrorCode.INVALID_SETTING,
            "Cannot set %s to '%s': Tarn has only %s",
            name,
            value,
            get(key));
      }
    } else if (FREE.containsKey(key) || key.contains(".")) {
      keep(key, value);
    } else if (session.settings().containsKey(key)) {
      session.set(key, value == null ? null : forEngine(Names.fold(name), value));
    } else {
      throw unknown(name);
    }
  }

  void setInBlock(String name, @Nullable String value, boolean local) {
    String key = key(name);
    String before = restorable(key);
    set(name, value);
    onRollback.putIfAbsent(key, before);
    if (local) {
      onCommit.putIfAbsent(key, before);
    } else {
      onCommit.remove(key);
    }
  }

  /** The values of what has been set in the block so far. */
  Map<String, String> mark() {
    return onRollback.keySet().stream().collect(Collectors.toMap(key -> key, this::restorable));
  }

  void returnTo(Map<String, String> mark) {
    onRollback.forEach((key, before) -> set(key, mark.getOrDefault(key, before)));
  }

  private String restorable(String key) {
    return key.contains(".") ? changed.getOrDefault(key, "") : get(key);
  }

  void endBlock(boolean committed) {
    Map<String, String> restored = Map.copyOf(committed ? onCommit : onRollback);
    onCommit.clear();
    onRollback.clear();
    restored.forEach(this::set);
    changed.remove(READ_ONLY);
  }

  void resetAll() {
    Stream.concat(changed.keySet().stream(), session.settings().keySet().stream())
        .toList()
        .forEach(name -> set(name, null));
  }

  boolean isReadOnly() {
    String value = changed.getOrDefault(READ_ONLY, changed.get(DEFAULT_READ_ONLY));
    return value != null && value.equals("on");
  }

  boolean wantsNotices() {
    return !changed.getOrDefault("client_min_messages", "").matches("(?i)warning|error");
  }

  /** Tells the client of new values of the settings that drivers watch. */
  void report(Replies replies) {
    if (!mayHaveNews) {
      return;
    }
    mayHaveNews = false;
    for (String name : REPORTED) {
      String value = get(name);
      if (!value.equals(reported.put(name, value))) {
        replies.strings('S', spelling(name), value);
      }
    }
  }

  private void keep(String key, @Nullable String value) {
    if (value == null) {
      changed.remove(key);
    } else if (key.length() + value.length() > LONGEST_VALUE
        || (!changed.containsKey(key) && changed.size() > FREE.size() + MOST_CUSTOM)) {
      throw new TarnException(
          ErrorCode.LIMIT_EXCEEDED, "This connection's settings are too many or too long");
    } else if (key.endsWith(READ_ONLY)) {
      changed.put(key, value.matches(TRUTH) ? "on" : "off");
    } else {
      changed.put(key, value);
    }
  }

  private String forEngine(String name, String value) {
    if (name.equals("search_path")) {
      // Names are looked up in one schema: the first on the path that exists.
      List<String> schemas = session.readInventory(Inventory::schemas);
      return Stream.of(value.split(","))
          .map(schema -> Names.fold(schema.strip().replace("\"", "")))
          .filter(schemas::contains)
          .findFirst()
          .orElse(
              value.matches("[\\s\",]*(\\$user|pg_catalog)?\"?")
                  ? TableName.DEFAULT_SCHEMA
                  : value);
    }
    return key(name).equals(ZONE) ? ZoneNames.region(value) : value;
  }

  private static String key(String name) {
    return ALIASES.getOrDefault(Names.fold(name), Names.fold(name));
  }

  private static TarnException unknown(String name) {
    return SqlState.NO_SUCH_SETTING.failure(
        "There is no setting %s: SHOW ALL lists them, such as timezone and view_routing", name);
  }

  private static Map<String, String> table(String lines) {
    return lines
        .lines()
        .map(line -> line.split("=", 2))
        .collect(
            Collectors.toUnmodifiableMap(parts -> parts[0].strip(), parts -> parts[1].strip()));
  }
}
