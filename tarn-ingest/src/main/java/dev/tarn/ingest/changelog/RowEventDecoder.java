package dev.tarn.ingest.changelog;

import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.Name;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** MySQL's binary log in the forms that have a row, its old values and its table side by side. */
abstract class RowEventDecoder implements ChangeLog.Decoder {
  private final SourceTables tables = new SourceTables();
  private final List<Name> names;

  RowEventDecoder(String database, String table, String data, String old) {
    this.names = Stream.of(database, table, data, old).map(Name::of).toList();
  }

  /** Starts the change, or returns false if the record holds none. */
  abstract boolean start(Change change, int data, int old, @Nullable SourceTable table);

  @Override
  public final void decode(Change change, Consumer<Change> sink) {
    InputRecord record = change.record;
    int root = record.root();
    SourceTable table =
        tables.read(
            record, record.field(root, names.get(0)), record.field(root, names.get(1)), false);
    if (start(change, record.field(root, names.get(2)), record.field(root, names.get(3)), table)) {
      sink.accept(change);
    }
  }
}
