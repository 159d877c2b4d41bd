package dev.tarn.kudu.write;

import dev.tarn.core.store.Commit;
import java.util.BitSet;
import java.util.List;

/** Makes a writer's rows, which Kudu applies as they come, stand or fall with its commit. */
interface Safeguard {
  /** For rows that put back an earlier state, which need no taking back themselves. */
  Safeguard NONE =
      new Safeguard() {
        @Override
        public void beforeFlush(RowEncoder rows, List<Mutation> mutations) {}

        @Override
        public void afterFlush(BitSet unapplied) {}
      };

  void beforeFlush(RowEncoder rows, List<Mutation> mutations);

  void afterFlush(BitSet unapplied);

  /** A safeguard over all of a writer's life. */
  interface Recovery extends Safeguard {
    /** Deals with what a writer that never finished has left. */
    void recover();

    /** Returns the new version. */
    long commit(Commit commit);

    /** Whether anything was sent since the last commit. */
    boolean hasWritten();

    /** Takes back all that was sent since the last commit. */
    void rollBack();

    /**
     * Lets go of its files. What was neither committed nor taken back is left for the next writer.
     */
    void release();
  }
}
