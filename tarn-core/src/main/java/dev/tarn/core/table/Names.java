package dev.tarn.core.table;

/** Identifiers. Like DuckDB, Tarn ignores the case of ASCII letters and of no others. */
public final class Names {
  private Names() {}

  /** The form in which two names that mean the same are equal. */
  public static String fold(String name) {
    char[] letters = name.toCharArray();
    for (int i = 0; i < letters.length; i++) {
      if (letters[i] >= 'A' && letters[i] <= 'Z') {
        letters[i] = Character.toLowerCase(letters[i]);
      }
    }
    return new String(letters);
  }

  public static boolean same(String left, String right) {
    return fold(left).equals(fold(right));
  }

  /** The name as a quoted SQL identifier. */
  public static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }
}
