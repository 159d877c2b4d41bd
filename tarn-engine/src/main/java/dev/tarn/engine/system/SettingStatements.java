package dev.tarn.engine.system;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import dev.tarn.core.type.Values;
import dev.tarn.duckdb.Rows;
import dev.tarn.engine.context.Outcome;
import dev.tarn.engine.context.StatementContext;
import dev.tarn.engine.relation.SessionSettings;
import dev.tarn.engine.statement.Statement;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code SET}, {@code RESET}, {@code USE} and {@code SHOW} for a session's settings. */
public final class SettingStatements {
  private static final SessionSettings DEFAULTS = new SessionSettings();
  private static final Map<String, String> ALIASES =
      Map.of("search_path", "schema", "time_zone", "timezone");

  private static final Pattern TIMEOUT = Pattern.compile("(\\d{1,9}) ?(ms|s|min|h|)");
  private static final List<Setting> KNOWN =
      List.of(
          new Setting("schema", SessionSettings::schema, SettingStatements::setSchema),
          new Setting(
              "staleness_period",
              from -> Long.toString(from.stalenessPeriod().toMinutes()),
              (self, value) -> self.settings.setStalenessPeriod(minutes(value))),
          new Setting(
              "statement_timeout",
              from -> Long.toString(from.statementTimeout().toMillis()),
              (self, value) -> self.settings.setStatementTimeout(timeout(value))),
          new Setting("timezone", SessionSettings::timeZone, SettingStatements::setTimeZone),
          new Setting(
              "view_routing",
              from -> from.viewRouting() ? "on" : "off",
              (self, value) -> self.settings.setViewRouting(isOn(value))));

  /** Every driver sets a zone as it connects, and DuckDB takes a while to list them. */
  private static final Set<String> CHECKED_ZONES = ConcurrentHashMap.newKeySet();

  private final StatementContext context;
  private final SessionSettings settings;

  public SettingStatements(StatementContext context) {
    this.context = context;
    this.settings = context.settings();
  }

  /** Each setting's value, in order of name. */
  public static Map<String, String> values(SessionSettings settings) {
    Map<String, String> values = new TreeMap<>();
    KNOWN.forEach(setting -> values.put(setting.name(), setting.read().apply(settings)));
    return values;
  }

  public Outcome set(Statement.SetSetting set) {
    Setting setting = find(set.name());
    setting
        .write()
        .accept(this, set.value() == null ? setting.read().apply(DEFAULTS) : set.value());
    return Outcome.DONE;
  }

  public Outcome show(Statement.ShowSetting show) {
    List<Setting> shown = show.name() == null ? inForce() : List.of(find(show.name()));
    return Outcome.text(
        List.of("name", "value"),
        shown.stream().map(setting -> Outcome.row(setting.name(), setting.read().apply(settings))));
  }

  private List<Setting> inForce() {
    boolean limited = !settings.statementTimeout().isZero();
    return KNOWN.stream().filter(s -> limited || !s.name().equals("statement_timeout")).toList();
  }

  private Setting find(String name) {
    return KNOWN.stream()
        .filter(setting -> setting.name().equals(ALIASES.getOrDefault(name, name)))
        .findFirst()
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.INVALID_SETTING,
                    "There is no setting %s: the settings are %s",
                    name,
                    KNOWN.stream().map(Setting::name).collect(joining(", "))));
  }

  private void setSchema(String schema) {
    context.requireSchema(Names.fold(schema));
    settings.setSchema(schema);
  }

  /** Both must know the zone: DuckDB computes in it, and Java shows the results in it. */
  private void setTimeZone(String name) {
    String zone =
        ZoneId.getAvailableZoneIds().stream()
            .filter(id -> id.equalsIgnoreCase(name))
            .findFirst()
            .filter(id -> id.equals("UTC") || CHECKED_ZONES.contains(id) || isKnownToDuckDb(id))
            .orElseThrow(() -> invalid("timezone", name, "a name such as 'UTC' or 'Europe/Paris'"));
    CHECKED_ZONES.add(zone);
    settings.setTimeZone(zone);
  }

  private boolean isKnownToDuckDb(String zone) {
    String sql = "SELECT 1 FROM pg_timezone_names() WHERE name = " + Values.quote(zone);
    try (Rows rows = context.runner().run(sql)) {
      return rows.next();
    }
  }

  private static Duration minutes(String value) {
    if (!value.matches("\\d{1,9}")) {
      throw invalid("staleness_period", value, "a whole number of minutes, 0 for exact answers");
    }
    return Duration.ofMinutes(Long.parseLong(value));
  }

  private static Duration timeout(String value) {
    Matcher parts = TIMEOUT.matcher(Names.fold(value.strip()));
    if (!parts.matches()) {
      throw invalid("statement_timeout", value, "milliseconds, or a time such as '30s' or '5min'");
    }
    long unit =
        Map.of("s", 1000L, "min", 60_000L, "h", 3_600_000L).getOrDefault(parts.group(2), 1L);
    return Duration.ofMillis(Long.parseLong(parts.group(1)) * unit);
  }

  private static boolean isOn(String value) {
    return switch (Names.fold(value)) {
      case "on", "true", "1" -> true;
      case "off", "false", "0" -> false;
      default -> throw invalid("view_routing", value, "on or off");
    };
  }

  private static TarnException invalid(String setting, String value, String wanted) {
    return new TarnException(
        ErrorCode.INVALID_SETTING, "Cannot set %s to '%s': use %s", setting, value, wanted);
  }

  private record Setting(
      String name,
      Function<SessionSettings, String> read,
      BiConsumer<SettingStatements, String> write) {}
}
