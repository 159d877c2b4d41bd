package dev.tarn.cli.demo;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Enumeration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.ObjIntConsumer;

/** A shop's orders over a year, as Debezium would report them. The same on every run. */
final class OrderLog {
  private static final List<String> REGIONS = List.of("north", "south", "east", "west", "central");
  private static final long FIRST_SECOND = Instant.parse("2025-01-01T00:00:00Z").getEpochSecond();
  private static final long SECONDS_IN_YEAR = Duration.ofDays(365).toSeconds();
  private static final int LINES_PER_CHUNK = 1000;

  private final int orders;
  private final SplittableRandom random = new SplittableRandom(1);

  OrderLog(int orders) {
    this.orders = orders;
  }

  /** An insert for each order. */
  InputStream inserts() {
    return lines(orders, (line, id) -> insert(line, id));
  }

  /** One change for each 200 orders: updates and deletes of recent ones, and new ones. */
  InputStream laterChanges() {
    return lines(
        orders / 200,
        (line, number) -> {
          long recent = orders - 1L - 3L * number;
          switch (number % 4) {
            case 0 -> insert(line, (long) orders + number);
            case 1 ->
                line.append("{\"op\":\"d\",\"before\":{\"id\":").append(recent).append("}}\n");
            default -> order(line.append("{\"op\":\"u\",\"before\":null,\"after\":"), recent);
          }
        });
  }

  private void insert(StringBuilder line, long id) {
    order(line.append("{\"op\":\"c\",\"before\":null,\"after\":"), id);
  }

  private void order(StringBuilder line, long id) {
    int cents = 100 + random.nextInt(1 + random.nextInt(40_000));
    line.append("{\"id\":").append(id);
    line.append(",\"region\":\"").append(REGIONS.get(random.nextInt(1 + random.nextInt(5))));
    line.append("\",\"customer\":").append(random.nextInt(100_000));
    line.append(",\"amount\":\"").append(BigDecimal.valueOf(cents, 2));
    line.append("\",\"placed\":")
        .append((FIRST_SECOND + id * SECONDS_IN_YEAR / orders) * 1_000_000);
    line.append("}}\n");
  }

  /** Lines are made as they are read, so the log takes neither memory nor disk. */
  @SuppressWarnings("JdkObsolete") // SequenceInputStream takes only an Enumeration.
  private static InputStream lines(int count, ObjIntConsumer<StringBuilder> writer) {
    return new SequenceInputStream(
        new Enumeration<InputStream>() {
          private int next;

          @Override
          public boolean hasMoreElements() {
            return next < count;
          }

          @Override
          public InputStream nextElement() {
            StringBuilder chunk = new StringBuilder();
            for (int i = 0; i < LINES_PER_CHUNK && next < count; i++) {
              writer.accept(chunk, next++);
            }
            return new ByteArrayInputStream(chunk.toString().getBytes(StandardCharsets.UTF_8));
          }
        });
  }
}
