package dev.tarn.duckdb.syntax;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What DuckDB's parser and printer made of recent texts. Both depend on the text alone, and each
 * call costs as much as a small query. Safe for many threads.
 */
final class Translations {
  private static final long KEPT_CHARACTERS = 16 << 20;

  private final Map<String, String> leastRecentFirst = new LinkedHashMap<>(16, 0.75f, true);
  private long characters;

  String of(String text, UnaryOperator<String> translate) {
    String known = get(text);
    if (known != null) {
      return known;
    }
    String translated = translate.apply(text);
    if (text.length() + translated.length() < KEPT_CHARACTERS / 64) {
      put(text, translated);
    }
    return translated;
  }

  private synchronized @Nullable String get(String text) {
    return leastRecentFirst.get(text);
  }

  private synchronized void put(String text, String translated) {
    if (leastRecentFirst.put(text, translated) == null) {
      characters += text.length() + translated.length();
    }
    Iterator<Map.Entry<String, String>> entries = leastRecentFirst.entrySet().iterator();
    while (characters > KEPT_CHARACTERS) {
      Map.Entry<String, String> oldest = entries.next();
      characters -= oldest.getKey().length() + oldest.getValue().length();
      entries.remove();
    }
  }
}
