package dev.tarn.engine.view;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.TestWarehouse;
import dev.tarn.engine.routing.Answer;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random changes, with a table, a view and routed answers held to a plain map of the rows. */
class ViewModelTest {
  private static final String TOTALS =
      "SELECT region, count(*), count(amt), sum(amt), min(amt), max(amt), avg(amt) FROM orders GROUP BY region";

  private record OrderKey(String shop, int id) {
    String condition() {
      return "shop = '" + shop + "' AND id = " + id;
    }
  }

  private record Order(String region, Integer amt) {}

  private final Map<OrderKey, Order> model = new HashMap<>();
  private Random random;
  private TestWarehouse warehouse;

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void tableViewAndRoutedAnswersFollowTheModel(long seed, @TempDir Path folder) {
    random = new Random(seed);
    try (TestWarehouse opened = new TestWarehouse(folder)) {
      warehouse = opened;
      warehouse.run(
          "CREATE TABLE orders (shop STRING, id INT, region STRING, amt INT, PRIMARY KEY (shop, id))");
      upsert(120);
      warehouse.run(
          "CREATE ANALYTICAL VIEW totals PRIMARY KEY (region) SEQUENCE COLUMN id STEP SIZE 16 AS "
              + TOTALS
              + "; REFRESH ANALYTICAL VIEW totals");
      List<List<Object>> atLastRefresh = totals();
      for (int step = 0; step < 30; step++) {
        change();
        if (random.nextInt(6) == 0) {
          warehouse.reopen();
        }
        if (step % 5 == 4) {
          warehouse.run("REFRESH ANALYTICAL VIEW totals");
          assertThat(warehouse.value("SELECT last_refresh_mode FROM sys.views"))
              .isEqualTo("INCREMENTAL");
          atLastRefresh = totals();
        }
        assertThat(warehouse.run("SELECT * FROM orders"))
            .containsExactlyInAnyOrderElementsOf(rows());
        assertThat(warehouse.run("SELECT * FROM totals"))
            .containsExactlyInAnyOrderElementsOf(atLastRefresh);
        Answer answer = Answer.of(warehouse, TOTALS);
        assertThat(answer.views()).containsExactly("totals");
        assertThat(answer.rows()).containsExactlyInAnyOrderElementsOf(totals());
      }
    }
  }

  private void change() {
    List<OrderKey> stored =
        model.keySet().stream().sorted(Comparator.comparing(OrderKey::condition)).toList();
    OrderKey key = stored.get(random.nextInt(stored.size()));
    switch (random.nextInt(6)) {
      case 0 -> upsert(4);
      case 1 -> delete(key);
      case 2 -> {
        Order order = order();
        delete(key);
        warehouse.run("INSERT INTO orders VALUES " + values(key, order));
        model.put(key, order);
      }
      case 3 -> {
        OrderKey moved =
            Stream.generate(this::key)
                .filter(free -> !model.containsKey(free))
                .findFirst()
                .orElseThrow();
        warehouse.run(
            "UPDATE orders SET shop = '"
                + moved.shop
                + "', id = "
                + moved.id
                + " WHERE "
                + key.condition());
        model.put(moved, model.remove(key));
      }
      case 4 -> {
        Order order = new Order(model.get(key).region, order().amt);
        warehouse.run("UPDATE orders SET amt = " + order.amt + " WHERE " + key.condition());
        model.put(key, order);
      }
      default ->
          warehouse.run(random.nextBoolean() ? "OPTIMIZE orders; VACUUM orders" : "CHECKPOINT");
    }
  }

  private void upsert(int count) {
    Map<OrderKey, Order> rows = new LinkedHashMap<>();
    IntStream.range(0, count).forEach(unused -> rows.put(key(), order()));
    warehouse.run(
        "UPSERT INTO orders VALUES "
            + rows.entrySet().stream()
                .map(row -> values(row.getKey(), row.getValue()))
                .collect(joining(", ")));
    model.putAll(rows);
  }

  private void delete(OrderKey key) {
    warehouse.run("DELETE FROM orders WHERE " + key.condition());
    model.remove(key);
  }

  private OrderKey key() {
    return new OrderKey(List.of("a", "é", "").get(random.nextInt(3)), random.nextInt(80) - 20);
  }

  // Most regions are small, so that groups empty and are left with only NULLs.
  private Order order() {
    int region = random.nextInt(1 + random.nextInt(30));
    return new Order(
        region == 1 ? null : "r" + region,
        random.nextInt(4) == 0 ? null : random.nextInt(100) - 30);
  }

  private static String values(OrderKey key, Order order) {
    return "('"
        + key.shop
        + "', "
        + key.id
        + ", "
        + (order.region == null ? null : "'" + order.region + "'")
        + ", "
        + order.amt
        + ")";
  }

  private List<List<Object>> rows() {
    return model.entrySet().stream()
        .map(
            row ->
                Arrays.<Object>asList(
                    row.getKey().shop, row.getKey().id, row.getValue().region, row.getValue().amt))
        .toList();
  }

  private List<List<Object>> totals() {
    Map<String, List<Order>> byRegion = new HashMap<>();
    model
        .values()
        .forEach(
            order ->
                byRegion.computeIfAbsent(order.region, unused -> new ArrayList<>()).add(order));
    List<List<Object>> totals = new ArrayList<>();
    byRegion.forEach(
        (region, orders) -> {
          var amounts =
              orders.stream()
                  .map(Order::amt)
                  .filter(Objects::nonNull)
                  .mapToInt(amt -> amt)
                  .summaryStatistics();
          List<Object> row =
              new ArrayList<>(Arrays.asList(region, (long) orders.size(), amounts.getCount()));
          row.addAll(
              amounts.getCount() == 0
                  ? Collections.nCopies(4, null)
                  : List.of(
                      BigInteger.valueOf(amounts.getSum()),
                      amounts.getMin(),
                      amounts.getMax(),
                      amounts.getAverage()));
          totals.add(row);
        });
    return totals;
  }
}
