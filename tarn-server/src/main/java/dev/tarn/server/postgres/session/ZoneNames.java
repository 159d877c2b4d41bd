package dev.tarn.server.postgres.session;

import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneRules;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Drivers name the zone of their machine, often not by a region, which is all that DuckDB takes.
 */
final class ZoneNames {
  private static final Pattern OFFSET =
      Pattern.compile("(?i)(GMT|UTC|)([-+]?)(\\d{1,2})(?::(\\d\\d))?");

  private ZoneNames() {}

  /** The name itself if it is no abbreviation or offset. */
  static String region(String name) {
    String full = ZoneId.SHORT_IDS.get(name.toUpperCase(Locale.ROOT));
    Matcher offset = OFFSET.matcher(full == null ? name : full);
    if (!offset.matches()) {
      return full == null ? name : full;
    }
    // In PostgreSQL a bare number counts east of Greenwich, and all else west.
    boolean countsEast = full != null || (offset.group(1).isEmpty() && offset.group(4) == null);
    boolean isEast = offset.group(2).equals("-") != countsEast;
    int hours = Integer.parseInt(offset.group(3));
    int minutes = offset.group(4) == null ? 0 : Integer.parseInt(offset.group(4));
    if (minutes == 0) {
      return "Etc/GMT" + (isEast ? "-" : "+") + hours;
    }
    int seconds = (isEast ? 60 : -60) * (60 * hours + minutes);
    return ZoneId.getAvailableZoneIds().stream()
        .sorted()
        .filter(id -> keeps(ZoneId.of(id).getRules(), seconds))
        .findFirst()
        .orElse(name);
  }

  private static boolean keeps(ZoneRules rules, int seconds) {
    Instant now = Instant.now();
    return rules.getOffset(now).getTotalSeconds() == seconds && rules.nextTransition(now) == null;
  }
}
