package dev.tarn.server.postgres.type;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads PostgreSQL's text for an array, such as {@code {1,"a b",NULL}}. */
public final class ArrayText {
  private ArrayText() {}

  public static List<@Nullable String> items(String array) {
    String text = array.strip();
    if (text.length() < 2 || !text.startsWith("{") || !text.endsWith("}")) {
      throw malformed();
    }
    List<@Nullable String> items = new ArrayList<>();
    if (text.substring(1, text.length() - 1).isBlank()) {
      return items;
    }

    StringBuilder item = new StringBuilder();
    boolean inQuotes = false;
    // Up to here the item was quoted or escaped, and its spaces count.
    int literalEnd = -1;
    int end = text.length() - 1;
    int next = 1;
    while (next < end) {
      char c = text.charAt(next++);
      if (c == '\\') {
        literalEnd = item.append(text.charAt(next++)).length();
      } else if (c == '"') {
        inQuotes = !inQuotes;
        literalEnd = item.length();
      } else if (c == ',' && !inQuotes) {
        items.add(finish(item, literalEnd));
        literalEnd = -1;
      } else if ((c == '{' || c == '}') && !inQuotes) {
        throw tooManyDimensions();
      } else if (inQuotes || !item.isEmpty() || !Character.isWhitespace(c)) {
        item.append(c);
      }
    }
    if (inQuotes || next > end) {
      throw malformed();
    }
    items.add(finish(item, literalEnd));
    return items;
  }

  private static @Nullable String finish(StringBuilder item, int literalEnd) {
    int kept = Math.max(0, literalEnd);
    String text = item.substring(0, kept) + item.substring(kept).stripTrailing();
    item.setLength(0);
    if (literalEnd < 0 && text.isEmpty()) {
      throw malformed();
    }
    return literalEnd < 0 && Names.same(text, "null") ? null : text;
  }

  static TarnException tooManyDimensions() {
    return new TarnException(
        ErrorCode.NOT_SUPPORTED, "An array can have one dimension: send a nested list as JSON");
  }

  private static TarnException malformed() {
    return new TarnException(ErrorCode.INVALID_VALUE, "Write an array as {1,2} or {\"a\",\"b\"}");
  }
}
