package dev.tarn.lake.write;

import dev.tarn.lake.commit.DataWriter;
import dev.tarn.lake.commit.FileChanges;
import dev.tarn.lake.commit.NewFile;
import dev.tarn.lake.commit.SnapshotCommit;
import dev.tarn.lake.index.Address;
import dev.tarn.lake.log.LogTail;
import dev.tarn.lake.state.TableLoader;
import dev.tarn.lake.state.TableState;
import java.util.List;

/** Moves the log into a snapshot of the same version. */
final class Checkpoint {
  private Checkpoint() {}

  /** Returns the files that the logged rows went to. */
  static List<NewFile> run(TableLoader loader, IndexKeeper keeper, TableState state) {
    LogTail log = state.log();
    FileChanges files = new FileChanges(state.base().files());
    SnapshotCommit commit = SnapshotCommit.after(loader, state, files);
    List<NewFile> written =
        new DataWriter(state.base())
            .writeAll(log.rows().as(state.shape().stored()), log.live().toArray(), Address.LOG);
    written.forEach(file -> files.add(file.entry()));
    log.removedFromFiles().forEach(files::delete);
    TableState next = commit.asCheckpointOf(state.info());
    RowIndex index = keeper.ifBuiltFor(state);
    if (index != null) {
      index.follow(written, origin -> origin);
    }
    keeper.advance(state, next);
    return written;
  }
}
