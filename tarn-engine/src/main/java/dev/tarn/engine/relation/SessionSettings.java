package dev.tarn.engine.relation;

import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import java.time.Duration;

/** What {@code USE} and {@code SET} change about a session's queries. */
public final class SessionSettings {
  private final boolean sandboxed;
  private final Duration longestTimeout;
  private Duration statementTimeout = Duration.ZERO;
  private String schema = TableName.DEFAULT_SCHEMA;
  private String timeZone = "UTC";
  private boolean viewRouting = true;
  private Duration stalenessPeriod = Duration.ZERO;

  /** For a local session, which may read files and has no time limit. */
  public SessionSettings() {
    this(false, Duration.ZERO);
  }

  private SessionSettings(boolean sandboxed, Duration longestTimeout) {
    this.sandboxed = sandboxed;
    this.longestTimeout = longestTimeout;
  }

  /** For a client of the server, whose statements run at most so long, unless that is zero. */
  public static SessionSettings sandboxed(Duration longestTimeout) {
    return new SessionSettings(true, longestTimeout);
  }

  /** Whether queries may read only tables and views. */
  public boolean isSandboxed() {
    return sandboxed;
  }

  /** Zero for no limit. */
  public Duration statementTimeout() {
    boolean beyond = !longestTimeout.isZero() && statementTimeout.compareTo(longestTimeout) > 0;
    return statementTimeout.isZero() || beyond ? longestTimeout : statementTimeout;
  }

  /** A session can shorten its limit, and never lengthen it. */
  public void setStatementTimeout(Duration statementTimeout) {
    this.statementTimeout = statementTimeout;
  }

  /** Where unqualified names are looked up. */
  public String schema() {
    return schema;
  }

  public void setSchema(String schema) {
    this.schema = Names.fold(schema);
  }

  public String timeZone() {
    return timeZone;
  }

  /** Takes the id of a zone that exists. */
  public void setTimeZone(String timeZone) {
    this.timeZone = timeZone;
  }

  public boolean viewRouting() {
    return viewRouting;
  }

  public void setViewRouting(boolean viewRouting) {
    this.viewRouting = viewRouting;
  }

  /** How old a stale view may be and still answer without being corrected. */
  public Duration stalenessPeriod() {
    return stalenessPeriod;
  }

  public void setStalenessPeriod(Duration stalenessPeriod) {
    this.stalenessPeriod = stalenessPeriod;
  }
}
