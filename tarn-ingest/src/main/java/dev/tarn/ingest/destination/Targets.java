package dev.tarn.ingest.destination;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.table.TableName;
import dev.tarn.ingest.record.RecordException;
import java.util.Map;
import java.util.Optional;

/** What ingest asks of a table before it writes. */
final class Targets {
  private static final String VIEW_QUERY = "tarn.view.query";

  private Targets() {}

  static Map<String, String> state(Table table) {
    try (TableVersion version = table.current()) {
      return version.state();
    }
  }

  /** Fails with a {@link RecordException} if there is no such table, or it takes no rows. */
  static Table find(Store store, TableName name) {
    Optional<Table> table = store.table(name);
    boolean view =
        table.isPresent()
            ? isView(table.get())
            : store.plainViews().stream().anyMatch(plain -> plain.name().equals(name));
    if (view) {
      throw new RecordException(
          ErrorCode.NOT_SUPPORTED,
          "%s is a view, whose rows come from its query: ingest into its base table",
          name);
    }
    return table.orElseThrow(
        () ->
            new RecordException(
                ErrorCode.TABLE_NOT_FOUND,
                "There is no table %s: create it, or add --create",
                name));
  }

  static boolean isView(Table table) {
    return table.definition().properties().containsKey(VIEW_QUERY);
  }
}
