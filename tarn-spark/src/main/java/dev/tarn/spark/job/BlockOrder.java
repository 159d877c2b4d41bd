package dev.tarn.spark.job;

import java.util.Objects;
import org.apache.spark.Partitioner;

/**
 * The key of a shuffled block: its share, its sender and its number there, in one long. Sorting by
 * it restores the order of the input. The senders' own results go to one more share.
 */
final class BlockOrder extends Partitioner {
  private static final long serialVersionUID = 1;

  private final long sendersWidth;
  private final long shareWidth;
  private final int shares;

  BlockOrder(int senders, int shares) {
    this.shares = shares;
    this.shareWidth = Long.MAX_VALUE / (shares + 1);
    this.sendersWidth = shareWidth / Math.max(1, senders);
  }

  long key(int share, int sender, long number) {
    return share * shareWidth + sender * sendersWidth + Objects.checkIndex(number, sendersWidth);
  }

  int resultShare() {
    return shares;
  }

  @Override
  public int numPartitions() {
    return shares + 1;
  }

  @Override
  public int getPartition(Object key) {
    return (int) ((Long) key / shareWidth);
  }
}
