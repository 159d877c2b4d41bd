package dev.tarn.duckdb;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.regex.Pattern;

/** What {@code now()} and its relatives give on one connection. */
final class Clock {
  static final Pattern READERS =
      Pattern.compile(
          "(?i)\\b(now|ago|today|localtime|(get_)?current_[dlt]|transaction_timestamp)");

  // Temporary macros hide the built-in functions, which the keywords such as current_date call.
  private static final String MACROS =
      """
      CREATE OR REPLACE TEMP MACRO now() AS coalesce(getvariable('tarn_now')::TIMESTAMPTZ, system.main.now());
      CREATE OR REPLACE TEMP MACRO get_current_timestamp() AS now();
      CREATE OR REPLACE TEMP MACRO transaction_timestamp() AS now();
      CREATE OR REPLACE TEMP MACRO current_date() AS now()::DATE;
      CREATE OR REPLACE TEMP MACRO today() AS now()::DATE;
      CREATE OR REPLACE TEMP MACRO get_current_time() AS now()::TIMETZ;
      CREATE OR REPLACE TEMP MACRO current_localtimestamp() AS now()::TIMESTAMP;
      CREATE OR REPLACE TEMP MACRO current_localtime() AS now()::TIMESTAMP::TIME
      """;

  private final DuckConnection connection;
  private boolean hasMacros;
  private boolean stopped;

  Clock(DuckConnection connection) {
    this.connection = connection;
  }

  void stop(Instant time) {
    if (!hasMacros) {
      connection.execute(MACROS);
      hasMacros = true;
    }
    stopped = true;
    connection.execute(
        "SET VARIABLE tarn_now = TIMESTAMPTZ '" + time.truncatedTo(ChronoUnit.MICROS) + "'");
  }

  void run() {
    if (stopped) {
      connection.execute("RESET VARIABLE tarn_now");
      stopped = false;
    }
  }
}
