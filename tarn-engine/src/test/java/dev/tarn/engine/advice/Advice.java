package dev.tarn.engine.advice;

import dev.tarn.engine.TestWarehouse;
import java.util.ArrayList;
import java.util.List;

/** Asks for advice as a user does, and takes it. */
final class Advice {
  private Advice() {}

  static List<Recommendation> follow(TestWarehouse warehouse) {
    List<Recommendation> advice = new ArrayList<>();
    for (List<Object> row : warehouse.run("RECOMMEND ANALYTICAL VIEWS")) {
      advice.add(
          new Recommendation(
              (String) row.get(0),
              (String) row.get(1),
              (String) row.get(2),
              ((List<?>) row.get(3)).stream().map(String::valueOf).toList(),
              (Long) row.get(4),
              (Long) row.get(5),
              (Double) row.get(6),
              (String) row.get(7)));
    }
    advice.forEach(row -> warehouse.run(row.statement()));
    warehouse.run("REFRESH ALL ANALYTICAL VIEWS");
    return advice;
  }
}
