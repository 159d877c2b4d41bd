package dev.tarn.cli.demo;

import dev.tarn.core.table.TableName;
import dev.tarn.ingest.option.Option;
import dev.tarn.ingest.option.OptionValues;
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
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ObjIntConsumer;

/** A shop's orders over a year, as Debezium would report them. The same on every run. */
final class OrderLog {
  private static final List<String> REGIONS = List.of("north", "south", "east", "west", "central");
  private static final long FIRST_SECOND = Instant.parse("2025-01-01T00:00:00Z").getEpochSecond();
  private static final long SECONDS_IN_YEAR = Duration.ofDays(365).toSeconds();
  private static final int LINES_PER_CHUNK = 1000;
  private static final int CUSTOMERS = 100_000;
  private static final String INSERT = "{\"op\":\"c\",\"before\":null,\"after\":";
  private static final String UPDATE = "{\"op\":\"u\",\"before\":null,\"after\":";

  private final int orders;
  private final SplittableRandom random = new SplittableRandom(1);

  OrderLog(int orders) {
    this.orders = orders;
  }

  /** How to read this log into a table. */
  static OptionValues options(String schema) {
    return new OptionValues()
        .set(Option.TABLE, new TableName(schema, "orders").toString())
        .set(Option.CHANGE_LOG_FORMAT, "debezium")
        .set(Option.DECIMAL_MODE, "string");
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
            case 1 -> delete(line, recent);
            default -> update(line, recent);
          }
        });
  }

  /** Changes without end, in bursts. A few early ones have a customer too large for the table. */
  InputStream liveChanges() {
    AtomicLong nextId = new AtomicLong(orders);
    return lines(
        Integer.MAX_VALUE,
        (line, number) -> {
          if (number % LINES_PER_CHUNK == 0) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(random.nextInt(250, 500)));
          }
          long recent = nextId.get() - 1 - random.nextInt(orders / 5);
          if (number < 3 * LINES_PER_CHUNK && number % LINES_PER_CHUNK == 1) {
            order(line.append(INSERT), nextId.getAndIncrement(), 4_000_000_000L + number);
          } else if (number % 10 < 2) {
            insert(line, nextId.getAndIncrement());
          } else if (number % 10 == 2) {
            delete(line, recent);
          } else {
            update(line, recent);
          }
        });
  }

  private void insert(StringBuilder line, long id) {
    order(line.append(INSERT), id, random.nextInt(CUSTOMERS));
  }

  private void update(StringBuilder line, long id) {
    order(line.append(UPDATE), id, random.nextInt(CUSTOMERS));
  }

  private static void delete(StringBuilder line, long id) {
    line.append("{\"op\":\"d\",\"before\":{\"id\":").append(id).append("}}\n");
  }

  private void order(StringBuilder line, long id, long customer) {
    // Orders after the year's come a second apart.
    long second = id < orders ? id * SECONDS_IN_YEAR / orders : SECONDS_IN_YEAR + id - orders;
    int cents = 100 + random.nextInt(1 + random.nextInt(40_000));
    line.append("{\"id\":").append(id);
    line.append(",\"region\":\"").append(REGIONS.get(random.nextInt(1 + random.nextInt(5))));
    line.append("\",\"customer\":").append(customer);
    line.append(",\"amount\":\"").append(BigDecimal.valueOf(cents, 2));
    line.append("\",\"placed\":").append((FIRST_SECOND + second) * 1_000_000);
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
