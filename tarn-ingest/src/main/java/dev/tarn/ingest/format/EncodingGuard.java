package dev.tarn.ingest.format;

import dev.tarn.ingest.record.Notices;
import dev.tarn.ingest.record.RecordException;
import dev.tarn.ingest.record.Words;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Lets only UTF-8 through. Text that is not UTF-8 is read as Windows-1252 while it looks like a
 * western language; bytes of any other encoding would decode too, but into nonsense.
 */
public final class EncodingGuard {
  private static final Charset WINDOWS_1252 = Charset.forName("windows-1252");
  // Western text has accents among plain letters. Other scripts come out as long runs of accented
  // letters, or as letters glued to symbols.
  private static final Pattern NOT_WESTERN =
      Pattern.compile(
          "\\ufffd|[^\\x00-\\x7f\\u00a0]{4}|(?<![A-Za-z])[À-ÿ]{3}(?![A-Za-z])"
              + "|[À-ÿ][\\u00a1-\\u00bf&&[^\\u00ae\\u00bb\\u00ab\\u00b4]]|[A-Za-z][³¹¶¼¿±£¥][a-z]");

  private final Notices notices;
  private boolean sawUtf8;
  private boolean sawWindows1252;

  EncodingGuard(Notices notices) {
    this.notices = notices;
  }

  /** Text as it is best shown, whatever its bytes. */
  public static String readable(byte[] bytes, int from, int to) {
    return new String(
        bytes, from, to - from, isUtf8(bytes, from, to) ? StandardCharsets.UTF_8 : WINDOWS_1252);
  }

  /** Null if the bytes are UTF-8 already, and otherwise the same text as UTF-8. */
  byte @Nullable [] recode(byte[] bytes, int from, int to, long line) throws IOException {
    if (Words.isAscii(bytes, from, to)) {
      return null;
    }
    if (!sawWindows1252 && isUtf8(bytes, from, to)) {
      sawUtf8 = true;
      return null;
    }
    if (sawUtf8 || isUtf8(bytes, from, to)) {
      throw RecordException.malformed(
          "the file mixes UTF-8 with another encoding: save all of it as UTF-8");
    }
    String text = new String(bytes, from, to - from, WINDOWS_1252);
    if (NOT_WESTERN.matcher(text).find()) {
      throw new IOException(
          "line "
              + line
              + " is neither UTF-8 nor western text in Windows-1252: name the encoding,"
              + " as in --encoding windows-1251, GBK or Shift_JIS");
    }
    sawWindows1252 = true;
    notices.say("Reading text that is not UTF-8 as Windows-1252; --encoding names another.");
    return text.getBytes(StandardCharsets.UTF_8);
  }

  private static boolean isUtf8(byte[] bytes, int from, int to) {
    try {
      StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, from, to - from));
      return true;
    } catch (CharacterCodingException e) {
      return false;
    }
  }
}
