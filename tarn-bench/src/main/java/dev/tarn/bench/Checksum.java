package dev.tarn.bench;

import dev.tarn.lake.io.Hashes;

/** A digest of a set of rows that does not depend on their order. */
final class Checksum {
  private long rows;
  private long sum;

  void add(Order order) {
    rows++;
    sum += Hashes.of(order.hashCode());
  }

  void remove(Order order) {
    rows--;
    sum -= Hashes.of(order.hashCode());
  }

  void requireEqual(Checksum expected, String system) {
    if (rows != expected.rows || sum != expected.sum) {
      throw new IllegalStateException(
          system
              + " holds other rows than the stream leaves: "
              + rows
              + " against "
              + expected.rows);
    }
  }
}
