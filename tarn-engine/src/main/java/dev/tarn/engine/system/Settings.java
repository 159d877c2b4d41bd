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
import java.util.function.Consumer;
import java.util.function.Function;

/** {@code SET}, {@code RESET}, {@code USE} and {@code SHOW} for a session's settings. */
public final class Settings {
  private static final SessionSettings DEFAULTS = new SessionSettings();
  private static final Map<String, String> ALIASES =
      Map.of("search_path", "schema", "time_zone", "timezone");

  private final StatementContext context;
  private final SessionSettings settings;
  private final List<Setting> known;

  public Settings(StatementContext context) {
    this.context = context;
    this.settings = context.settings();
    this.known =
        List.of(
            new Setting("schema", SessionSettings::schema, this::setSchema),
            new Setting(
                "staleness_period",
                from -> Long.toString(from.stalenessPeriod().toMinutes()),
                value -> settings.setStalenessPeriod(minutes(value))),
            new Setting("timezone", SessionSettings::timeZone, this::setTimeZone),
            new Setting(
                "view_routing",
                from -> from.viewRouting() ? "on" : "off",
                value -> settings.setViewRouting(isOn(value))));
  }

  public Outcome set(Statement.SetSetting set) {
    Setting setting = find(set.name());
    setting.write().accept(set.value() == null ? setting.read().apply(DEFAULTS) : set.value());
    return Outcome.DONE;
  }

  public Outcome show(Statement.ShowSetting show) {
    List<Setting> shown = show.name() == null ? known : List.of(find(show.name()));
    return Outcome.text(
        List.of("name", "value"),
        shown.stream().map(setting -> Outcome.row(setting.name(), setting.read().apply(settings))));
  }

  private Setting find(String name) {
    return known.stream()
        .filter(setting -> setting.name().equals(ALIASES.getOrDefault(name, name)))
        .findFirst()
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.INVALID_SETTING,
                    "There is no setting %s: the settings are %s",
                    name,
                    known.stream().map(Setting::name).collect(joining(", "))));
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
            .filter(this::isKnownToDuckDb)
            .orElseThrow(() -> invalid("timezone", name, "a name such as 'UTC' or 'Europe/Paris'"));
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
      String name, Function<SessionSettings, String> read, Consumer<String> write) {}
}
