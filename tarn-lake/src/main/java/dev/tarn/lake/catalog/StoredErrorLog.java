package dev.tarn.lake.catalog;

import dev.tarn.core.store.ErrorLog;
import dev.tarn.core.store.ErrorLog.ErrorRecord;
import dev.tarn.core.type.Values;
import java.util.List;
import java.util.function.Consumer;

/** Error records in the catalog. A record without a table has '' there, as NULL is never unique. */
final class StoredErrorLog implements ErrorLog {
  private final Database database;

  StoredErrorLog(Database database) {
    this.database = database;
  }

  @Override
  public void add(List<ErrorRecord> records) {
    forEach(
        records,
        error -> {
          delete(error);
          database.update(
              "INSERT INTO errors VALUES (coalesce(?, ''), ?, ?, ?, ?, ?, ?, ?)",
              error.table(),
              error.source(),
              error.position(),
              error.line(),
              error.code(),
              error.message(),
              error.record(),
              Values.micros(error.at()));
        });
  }

  @Override
  public void remove(List<ErrorRecord> records) {
    forEach(records, this::delete);
  }

  private void delete(ErrorRecord error) {
    database.update(
        "DELETE FROM errors WHERE table_name = coalesce(?, '') AND source = ? AND position = ?",
        error.table(),
        error.source(),
        error.position());
  }

  private void forEach(List<ErrorRecord> records, Consumer<ErrorRecord> change) {
    if (!records.isEmpty()) {
      database.transaction("errors", () -> records.forEach(change));
    }
  }

  @Override
  public long count() {
    return database.number("SELECT count(*) FROM errors");
  }

  @Override
  public List<ErrorRecord> records() {
    return select("ORDER BY rowid");
  }

  @Override
  public List<ErrorRecord> newest(long most) {
    return select("ORDER BY rowid DESC LIMIT ?", most);
  }

  private List<ErrorRecord> select(String order, Object... parameters) {
    return database.query(
        "SELECT nullif(table_name, ''), source, position, line, code, message, record, at FROM errors "
            + order,
        row ->
            new ErrorRecord(
                row.getString(1),
                row.getString(2),
                row.getString(3),
                row.getLong(4),
                row.getString(5),
                row.getString(6),
                row.getString(7),
                Values.instant(row.getLong(8))),
        parameters);
  }
}
