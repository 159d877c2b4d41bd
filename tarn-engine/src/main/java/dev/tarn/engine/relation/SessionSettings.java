package dev.tarn.engine.relation;

import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import java.time.Duration;

/** What {@code USE} and {@code SET} change about a session's queries. */
public final class SessionSettings {
  private String schema = TableName.DEFAULT_SCHEMA;
  private String timeZone = "UTC";
  private boolean viewRouting = true;
  private Duration stalenessPeriod = Duration.ZERO;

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
