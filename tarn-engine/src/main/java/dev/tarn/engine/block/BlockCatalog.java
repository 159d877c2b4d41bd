package dev.tarn.engine.block;

import dev.tarn.core.store.PlainView;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.ResultColumn;
import java.util.List;
import java.util.Optional;

/** What the names in a FROM clause stand for. */
public interface BlockCatalog {
  /** The columns of the table or analytical view of this name. */
  Optional<List<ResultColumn>> columns(TableName name);

  Optional<PlainView> plainView(TableName name);
}
