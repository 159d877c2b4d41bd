package dev.tarn.server.api;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.engine.view.AnalyticalViews;

/** Tables as URLs name them: as {@code sys.tables} does, without quotes. */
final class TableNames {
  private TableNames() {}

  static TableName parse(String text) {
    String[] parts = text.split("\\.", 2);
    return parts.length == 1 ? TableName.of(text) : new TableName(parts[0], parts[1]);
  }

  static Table find(Store store, String text) {
    return store
        .table(parse(text))
        // A dot may be part of either name.
        .or(
            () ->
                store.tables().stream()
                    .filter(table -> Names.same(table.name().toString(), text))
                    .findFirst())
        .filter(table -> !AnalyticalViews.isView(table))
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.TABLE_NOT_FOUND,
                    "There is no table %s: /api/tables lists those that exist, and views are read with SQL",
                    text));
  }
}
