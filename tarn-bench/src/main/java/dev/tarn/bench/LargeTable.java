package dev.tarn.bench;

import dev.tarn.embedded.Warehouses;
import dev.tarn.engine.Engine;
import dev.tarn.engine.Session;
import java.nio.file.Path;
import java.util.Locale;

/** A table of orders whose rows SQL generates, so that it can be far larger than the heap. */
final class LargeTable implements AutoCloseable {
  private static final int LOAD_ROWS = 1_000_000;

  private final Engine engine;
  private final Session session;
  private final long rows;
  private final long stride;
  private int batches;

  /** Makes the table, still empty. Each batch of updates will change one key in {@code stride}. */
  LargeTable(Path folder, long rows, long stride) {
    this.engine = Warehouses.open(folder);
    this.session = engine.session(unused -> {});
    this.rows = rows;
    this.stride = stride;
    session.execute(
        "CREATE TABLE orders (id BIGINT PRIMARY KEY, custid INT, region STRING, status STRING, amt DECIMAL(12,2), qty INT, ts TIMESTAMP, note STRING)");
  }

  /** Inserts every row, and returns the seconds that it took. */
  double load() {
    return Measure.seconds(
        () -> {
          for (long from = 0; from < rows; from += LOAD_ROWS) {
            session.execute(
                "INSERT INTO orders " + select(from, Math.min(rows, from + LOAD_ROWS), 1, "0"));
          }
        });
  }

  /** Replaces rows all over the table in one commit, and returns the seconds that it took. */
  double update() {
    batches++;
    String changes = select(batches % stride, rows, stride, Integer.toString(batches));
    return Measure.seconds(() -> session.execute("UPSERT INTO orders " + changes));
  }

  /** Compares every row with what the load and the updates must have left. */
  void requireExact() {
    String lastBatch =
        String.format(
            Locale.ROOT,
            "greatest(0, %1$d - ((%1$d - id) %% %2$d + %2$d) %% %2$d)",
            batches,
            stride);
    String digest =
        "SELECT count(*), sum(hash(id, custid, region, status, amt, qty, ts, note)) FROM ";
    Object expected = Dashboard.answer(session, digest + "(" + select(0, rows, 1, lastBatch) + ")");
    Object found = Dashboard.answer(session, digest + "orders");
    if (!found.equals(expected)) {
      throw new IllegalStateException("The table digests to " + found + ", not " + expected);
    }
  }

  /** The rows of a range of keys, as the batch that the expression numbers writes them. */
  private static String select(long from, long to, long step, String batch) {
    return String.format(
        Locale.ROOT,
        """
        SELECT id,
          (h %% 100000)::INT AS custid,
          ['north', 'south', 'east', 'west', 'central', 'coast', 'islands', 'overseas'][1 + (h >> 20 & 7)::INT] AS region,
          ['new', 'paid', 'shipped', 'returned'][1 + (h >> 23 & 3)::INT] AS status,
          (((h >> 25) %% 1000000)::INT * 0.01)::DECIMAL(12,2) AS amt,
          1 + ((h >> 45) %% 20)::INT AS qty,
          make_timestamp(1767225600000000 + id * 1000) AS ts,
          hex(h) || hex(hash(h) >> 32) AS note
        FROM (SELECT id, hash(id, (%s)::BIGINT) AS h FROM range(%d, %d, %d) AS keys(id))""",
        batch,
        from,
        to,
        step);
  }

  @Override
  public void close() {
    try (engine) {
      session.close();
    }
  }
}
