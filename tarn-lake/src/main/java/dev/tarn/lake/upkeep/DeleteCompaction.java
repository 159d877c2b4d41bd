package dev.tarn.lake.upkeep;

import dev.tarn.core.table.DeleteMode;
import dev.tarn.lake.commit.FileChanges;
import dev.tarn.lake.state.DataEntry;
import dev.tarn.lake.state.TableState;
import dev.tarn.lake.write.TableEditor;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Rewrites delete files, and no data files. */
final class DeleteCompaction {
  private static final int MAX_DELETE_FILES = 8;

  private DeleteCompaction() {}

  /** Whether a scan of this data file reads too many delete files. */
  static boolean isDue(DataEntry entry) {
    return entry.deletes().size() >= MAX_DELETE_FILES;
  }

  /** Rewrites the deletes of the chosen data files. The caller holds the table. */
  static void run(TableEditor editor, @Nullable String granularity, Predicate<DataEntry> chosen) {
    DeleteMode mode = editor.latest().shape().options().maintenanceDeletes();
    if (granularity != null) {
      DeleteMode asked = DeleteMode.granularity("delete-granularity", granularity);
      if (mode == DeleteMode.VECTOR) {
        throw DeleteMode.granularityRefused("delete-granularity");
      }
      mode = asked;
    }
    TableState state = editor.checkpoint();
    FileChanges files = new FileChanges(state.base().files());
    state.dataFiles().stream().filter(chosen).forEach(files::rewriteDeletesOf);
    if (!state.base().files().deletes().isEmpty()) {
      editor.commitRewrite(state, files, mode, List.of(), List.of());
    }
  }
}
