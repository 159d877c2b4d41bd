package dev.tarn.ingest.convert;

import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.Spellings;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Numbers as people write them: with groups, a decimal comma, or an accountant's minus. */
public final class NumberText {
  /** Says that the value could have either decimal mark. */
  private static final char EITHER = '?';

  private static final int MAX_LENGTH = 1000;
  private static final Pattern SIGNED =
      Pattern.compile("\\((.+)\\)|(.+)-|-(.+)|\\+?(.+)", Pattern.DOTALL);
  private static final Pattern WITH_POINT = spelling(",", "\\.");
  private static final Pattern WITH_COMMA = spelling("\\.", ",");

  private NumberText() {}

  private static Pattern spelling(String group, String mark) {
    return Pattern.compile(
        ("(?=M?\\d)(?:\\d*|[1-9]\\d{0,2}([G '’])\\d{3}(?:\\1\\d{3})*|[1-9]\\d?(?:G\\d\\d)+G\\d{3}(?=M))"
                + "(?:M\\d+)?(?:[eE][-+]?\\d{1,4})?")
            .replace("G", group)
            .replace("M", mark));
  }

  /** The decimal mark that the text must have, {@link #EITHER}, or 0 if it shows nothing. */
  public static char markShownBy(String text) {
    Matcher signed = signed(text);
    if (signed == null || (text.indexOf('.') < 0 && text.indexOf(',') < 0)) {
      return 0;
    }
    boolean point = WITH_POINT.matcher(digits(signed)).matches();
    boolean comma = WITH_COMMA.matcher(digits(signed)).matches();
    return point && comma ? EITHER : point ? '.' : comma ? ',' : 0;
  }

  /** The number that the text spells with this decimal mark, if it spells one. */
  public static @Nullable BigDecimal parse(String text, char mark) {
    Matcher signed = signed(text);
    if (signed == null
        || !(mark == ',' ? WITH_COMMA : WITH_POINT).matcher(digits(signed)).matches()) {
      return null;
    }
    StringBuilder plain = new StringBuilder(signed.group(4) == null ? "-" : "");
    digits(signed)
        .chars()
        .filter(c -> c == mark || ",. '’".indexOf(c) < 0)
        .forEach(c -> plain.append(c == mark ? '.' : (char) c));
    return new BigDecimal(plain.toString());
  }

  /** The number that a text node spells, if it spells one. */
  static @Nullable BigDecimal parse(InputRecord record, int node, Spellings spellings) {
    String text = record.text(node);
    char mark = spellings.givenDecimalMark();
    if (mark == 0) {
      mark = markShownBy(text);
    }
    if (mark == EITHER) {
      boolean plainPoint = text.indexOf('.') >= 0 && !spellings.pointMayGroup();
      mark = plainPoint ? '.' : spellings.decimalMark(record, node);
    }
    return parse(text, mark == 0 ? '.' : mark);
  }

  /** NaN or an infinity, if the text names one. */
  static @Nullable Double parseSpecial(String text) {
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "nan" -> Double.NaN;
      case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
      case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
      default -> null;
    };
  }

  private static @Nullable Matcher signed(String text) {
    if (text.length() > MAX_LENGTH) {
      return null;
    }
    // Only wide forms and odd spaces are folded: full normalization would read 10² as 102.
    StringBuilder folded = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char character = text.charAt(i);
      if ((character >= '！' && character <= '～') || Character.isSpaceChar(character)) {
        folded.append(Normalizer.normalize(String.valueOf(character), Normalizer.Form.NFKC));
      } else {
        folded.append(character == '−' ? '-' : character);
      }
    }
    Matcher signed = SIGNED.matcher(folded.toString().strip());
    return signed.matches() ? signed : null;
  }

  private static String digits(Matcher signed) {
    int group = 1;
    while (signed.group(group) == null) {
      group++;
    }
    return signed.group(group);
  }
}
