package dev.tarn.lake.catalog;

import dev.tarn.core.store.PlainView;
import dev.tarn.core.table.TableName;
import java.util.List;

/** A catalog's plain views, which share one set of names with its tables. */
public interface PlainViews {
  /** In the order of their names. */
  List<PlainView> all();

  /** Creates a view, or replaces the one of that name. */
  void put(PlainView view);

  void drop(TableName name);
}
