package dev.tarn.bench;

/** An empty table of orders in one system. */
interface Subject extends AutoCloseable {
  /** Puts one commit's changes in the system's own form. The result writes and commits them. */
  Runnable prepare(OrderStream stream, int commit);

  Checksum readBack();

  @Override
  void close();
}
