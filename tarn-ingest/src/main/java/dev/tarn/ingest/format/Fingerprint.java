package dev.tarn.ingest.format;

import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/**
 * A 64-bit hash of the start of a stream. It is a chain over blocks, so that hashing can go on from
 * a known fingerprint after reading only its last block again.
 */
public record Fingerprint(long length, long earlierBlocks, long lastBlock) {
  private static final int BLOCK = 1 << 20;

  long lastBlockStart() {
    return Math.max(length - 1, 0) / BLOCK * BLOCK;
  }

  /** Takes a stream's bytes in order. */
  static final class Builder {
    // Two polynomials give 64 bits, and processors have instructions for both.
    private final CRC32 low = new CRC32();
    private final CRC32C high = new CRC32C();
    private long length;
    private long earlierBlocks;
    private int inBlock;

    Builder() {}

    /** Goes on from the start of a fingerprint's last block. */
    Builder(Fingerprint known) {
      length = known.lastBlockStart();
      earlierBlocks = known.earlierBlocks();
    }

    void add(byte[] bytes, int from, int to) {
      for (int at = from; at < to; ) {
        if (inBlock == BLOCK) {
          earlierBlocks = Long.rotateLeft(earlierBlocks, 23) * 0x9e3779b97f4a7c15L + block();
          low.reset();
          high.reset();
          inBlock = 0;
        }
        int count = Math.min(to - at, BLOCK - inBlock);
        low.update(bytes, at, count);
        high.update(bytes, at, count);
        inBlock += count;
        length += count;
        at += count;
      }
    }

    long length() {
      return length;
    }

    Fingerprint build() {
      return new Fingerprint(length, earlierBlocks, block());
    }

    private long block() {
      return (high.getValue() << 32) | low.getValue();
    }
  }
}
