package dev.tarn.server.http;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The parameters in a URL's query. */
public record Parameters(Map<String, List<String>> values) {

  public Optional<String> text(String name) {
    List<String> given = values.getOrDefault(name, List.of());
    if (given.size() > 1) {
      throw Refusal.badRequest("The parameter %s is given twice: keep one", name);
    }
    return given.stream().findFirst();
  }

  public Optional<Long> count(String name) {
    return text(name).map(text -> count(name, text));
  }

  /** A parameter without a value is on. */
  public boolean isOn(String name, boolean otherwise) {
    return switch (text(name).orElse(Boolean.toString(otherwise))) {
      case "", "true" -> true;
      case "false" -> false;
      default -> throw Refusal.badRequest("The parameter %s takes true or false", name);
    };
  }

  public static long count(String name, String text) {
    if (!text.matches("\\d{1,18}")) {
      throw Refusal.badRequest("%s cannot be '%s': give a whole number, 0 or more", name, text);
    }
    return Long.parseLong(text);
  }
}
