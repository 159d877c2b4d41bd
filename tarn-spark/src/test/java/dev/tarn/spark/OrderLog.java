package dev.tarn.spark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** A seeded Debezium log of the table {@code orders}, with all that makes the order matter. */
final class OrderLog {
  static final String COLUMNS =
      "id BIGINT, shop STRING, amount INT NOT NULL, note STRING DEFAULT 'none', tags INT[]";

  static final String UNAVAILABLE = "\"note\":\"__debezium_unavailable_value\"";

  private final Random random;
  private final int keys;

  OrderLog(long seed, int keys) {
    this.random = new Random(seed);
    this.keys = keys;
  }

  /** Some of the records fail, before the table sees them or in it. */
  Path write(Path file, int records, String... lastLines) throws IOException {
    Files.createDirectories(file.getParent());
    List<String> lines =
        Stream.concat(Stream.generate(this::next).limit(records), Stream.of(lastLines)).toList();
    return Files.write(file, lines);
  }

  static String event(String operation, String before, String after) {
    return "{\"op\":\"%s\",\"before\":%s,\"after\":%s,\"source\":{\"table\":\"orders\"}}"
        .formatted(operation, before, after);
  }

  private String next() {
    String key = key();
    String amount = "\"amount\":" + random.nextInt(1000);
    String whole =
        amount + ",\"note\":\"n" + random.nextInt(99) + "\",\"tags\":[" + random.nextInt(9) + "]";
    int kind = random.nextInt(1000);
    if (kind < 700) {
      return event(kind < 400 ? "c" : "u", "null", row(key, whole));
    }
    if (kind < 850) {
      return event("u", "null", row(key, amount));
    }
    if (kind < 950) {
      return event("d", row(key), "null");
    }
    return switch (kind % 10) {
      case 0, 1, 2 -> event("u", row(key), row(key(), whole));
      case 3, 4, 5, 6 -> event("u", row(key), row(key(), amount));
      case 7 -> event("u", "null", row(key, amount, UNAVAILABLE));
      case 8 ->
          event(
              "u", row(key), row(key(), random.nextBoolean() ? "\"amount\":null" : "\"tags\":[]"));
      default -> event("c", "null", row(key, "\"amount\":\"many\""));
    };
  }

  private String key() {
    int id = random.nextInt(keys);
    return "\"id\":" + id + ",\"shop\":\"s" + id % 3 + "\"";
  }

  private static String row(String... fields) {
    return "{" + String.join(",", fields) + "}";
  }
}
