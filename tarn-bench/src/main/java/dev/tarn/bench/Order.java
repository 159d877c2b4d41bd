package dev.tarn.bench;

import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;

/** A row of the standard stream, with its amount in cents and its time in microseconds. */
record Order(
    long id,
    int customer,
    String region,
    String status,
    long cents,
    int quantity,
    long micros,
    String note) {
  private static final List<String> REGIONS =
      List.of("north", "south", "east", "west", "central", "coast", "islands", "overseas");
  private static final List<String> STATUSES = List.of("new", "paid", "shipped", "returned");
  private static final long START_MICROS = 1_767_225_600_000_000L;

  /**
   * The row that two changes leave.
   *
   * @param whole the number of the last change that gave every field
   * @param last the number of the last change, which gave at least the status and the amount
   */
  static Order of(long id, int whole, int last) {
    SplittableRandom fields = new SplittableRandom(whole);
    SplittableRandom latest = new SplittableRandom(~(long) last);
    return new Order(
        id,
        fields.nextInt(100_000),
        REGIONS.get(fields.nextInt(REGIONS.size())),
        STATUSES.get(latest.nextInt(STATUSES.size())),
        latest.nextInt(1_000_000),
        1 + fields.nextInt(20),
        START_MICROS + whole * 1000L,
        HexFormat.of().toHexDigits(fields.nextLong())
            + HexFormat.of().toHexDigits(fields.nextInt()));
  }
}
