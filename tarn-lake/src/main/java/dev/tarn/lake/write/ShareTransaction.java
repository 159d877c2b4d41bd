package dev.tarn.lake.write;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.scan.Scan;
import dev.tarn.core.scan.ScanPart;
import dev.tarn.core.share.ShareWriter;
import dev.tarn.core.store.TableWriter.OnRejection;
import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.lake.state.TableLoader;
import dev.tarn.lake.state.TableState;
import java.util.List;

/** A task's {@link Transaction}: its index has only its share's keys, and it never commits. */
public final class ShareTransaction implements ShareWriter {
  private final KeyOwner owner;
  private final IndexKeeper keeper;
  private final Transaction transaction;
  private boolean truncated;

  /** In a log table, a share's number is its bucket. */
  public ShareTransaction(TableLoader loader, int share, KeyOwner owner) {
    this.owner = owner;
    this.keeper = new IndexKeeper(owner);
    this.transaction = new Transaction(loader, keeper, loader.latest());
    if (!transaction.base().shape().hasKey()) {
      transaction.confineTo(share);
    }
  }

  @Override
  public List<Rejection> write(ChangeBatch batch, OnRejection onRejection) {
    return transaction.write(batch, onRejection);
  }

  @Override
  public void truncate() {
    truncated = true;
    transaction.truncate();
  }

  @Override
  public Scan stored() {
    TableState state = transaction.base();
    return new Scan(
        state.dataFiles().stream()
            .filter(owner::mayHold)
            .<ScanPart>map(file -> file.without(state.deleted(file)))
            .toList(),
        state.dataFiles().size());
  }

  @Override
  public Written finish() {
    return transaction.handOver(truncated);
  }

  @Override
  public void close() {
    transaction.abandon();
  }
}
