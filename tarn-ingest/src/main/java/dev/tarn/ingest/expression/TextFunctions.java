package dev.tarn.ingest.expression;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.Charset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code str:} functions. The language passes a null as empty text. */
public final class TextFunctions {
  private TextFunctions() {}

  public static String concat(String left, String right) {
    return left + right;
  }

  public static int length(String text) {
    return text.length();
  }

  public static boolean isNullOrEmpty(String text) {
    return text.isEmpty();
  }

  public static boolean matches(String text, String pattern) {
    return text.matches(pattern);
  }

  public static @Nullable String regExCapture(String text, String pattern, int group) {
    Matcher matcher = Pattern.compile(pattern).matcher(text);
    return matcher.find() ? matcher.group(group) : null;
  }

  public static String substring(String text, int begin, int end) {
    return text.substring(Math.min(begin, text.length()), Math.min(end, text.length()));
  }

  public static String truncate(String text, int length) {
    return substring(text, 0, length);
  }

  public static int indexOf(String text, String part) {
    return text.indexOf(part);
  }

  public static int lastIndexOf(String text, String part) {
    return text.lastIndexOf(part);
  }

  public static String toLower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }

  public static String toUpper(String text) {
    return text.toUpperCase(Locale.ROOT);
  }

  public static String trim(String text) {
    return text.trim();
  }

  public static String replace(String text, String part, String replacement) {
    return text.replace(part, replacement);
  }

  public static String replaceAll(String text, String pattern, String replacement) {
    return text.replaceAll(pattern, replacement);
  }

  public static boolean contains(String text, String part) {
    return text.contains(part);
  }

  public static boolean startsWith(String text, String part) {
    return text.startsWith(part);
  }

  public static boolean endsWith(String text, String part) {
    return text.endsWith(part);
  }

  public static List<String> split(String text, String separator) {
    return text.isEmpty() ? List.of() : List.of(text.split(Pattern.quote(separator), -1));
  }

  public static Map<String, String> splitKV(String text, String pairSeparator, String separator) {
    Map<String, String> pairs = new LinkedHashMap<>();
    for (String pair : split(text, pairSeparator)) {
      String[] halves = pair.split(Pattern.quote(separator), 2);
      pairs.put(halves[0].trim(), halves.length > 1 ? halves[1].trim() : "");
    }
    return pairs;
  }

  public static String urlEncode(String text, String charset) {
    return URLEncoder.encode(text, Charset.forName(charset));
  }

  public static String urlDecode(String text, String charset) {
    return URLDecoder.decode(text, Charset.forName(charset));
  }
}
