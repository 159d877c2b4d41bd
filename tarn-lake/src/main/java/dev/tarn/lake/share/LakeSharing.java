package dev.tarn.lake.share;

import dev.tarn.core.scan.Scan;
import dev.tarn.core.share.PortableScan;
import dev.tarn.core.share.ShareWriter;
import dev.tarn.core.share.SharedWriter;
import dev.tarn.core.share.Shares;
import dev.tarn.core.table.TableName;
import dev.tarn.core.task.Cluster;
import dev.tarn.lake.state.TableState;
import dev.tarn.lake.write.ShareFiles;
import dev.tarn.lake.write.TableEditor;
import java.util.List;

/** Hands the open writer's work to a cluster. */
public final class LakeSharing implements SharedWriter {
  private final TableEditor editor;
  private final Cluster cluster;

  public LakeSharing(TableEditor editor, Cluster cluster) {
    this.editor = editor;
    this.cluster = cluster;
  }

  @Override
  public TableName table() {
    return editor.loader().name();
  }

  @Override
  public Cluster cluster() {
    return cluster;
  }

  @Override
  public Shares shares(long newRows) {
    int slots = cluster.slots();
    TableState state = editor.share();
    return state.shape().hasKey() ? KeyShares.of(state, newRows, slots) : BucketShares.of(state);
  }

  @Override
  public void adopt(List<ShareWriter.Written> results) {
    editor.adopt(results.stream().map(ShareFiles.class::cast).toList());
  }

  @Override
  public PortableScan portable(Scan scan) {
    return FileScan.of(editor.loader().warehouse().address(), scan);
  }
}
