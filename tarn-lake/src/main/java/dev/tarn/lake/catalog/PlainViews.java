package dev.tarn.lake.catalog;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.store.Documents;
import dev.tarn.core.store.ErrorLog;
import dev.tarn.core.store.PlainView;
import dev.tarn.core.store.QueryLog;
import dev.tarn.core.table.TableName;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.io.WarehouseFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/** A catalog's plain views, which share one set of names with its tables. */
public interface PlainViews {
  /** In the order of their names. */
  List<PlainView> all();

  /** Creates a view, or replaces the one of that name. */
  void put(PlainView view);

  void drop(TableName name);
}
