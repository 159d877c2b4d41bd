package dev.tarn.ingest.format;

import com.github.luben.zstd.ZstdInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.zip.GZIPInputStream;

/** Undoes a stream's compression and encoding, which its first bytes give away. */
final class Streams {
  private static final int MAGIC_LENGTH = 4;
  private static final String GZIP = "1f8b";
  private static final String ZSTD = "28b52ffd";
  private static final Map<String, String> BYTE_ORDER_MARKS = new LinkedHashMap<>();

  static {
    BYTE_ORDER_MARKS.put("fffe0000", "UTF-32LE");
    BYTE_ORDER_MARKS.put("0000feff", "UTF-32BE");
    BYTE_ORDER_MARKS.put("efbbbf", "UTF-8");
    BYTE_ORDER_MARKS.put("fffe", "UTF-16LE");
    BYTE_ORDER_MARKS.put("feff", "UTF-16BE");
  }

  private Streams() {}

  /** The stream's content, as UTF-8 without a byte order mark if it is text. */
  static InputStream decoded(InputStream raw, Optional<Charset> encoding) throws IOException {
    PushbackInputStream stream = new PushbackInputStream(raw, MAGIC_LENGTH);
    String magic = magic(stream);
    if (magic.startsWith(GZIP)) {
      stream = new PushbackInputStream(new GZIPInputStream(stream, 64 << 10), MAGIC_LENGTH);
    } else if (magic.equals(ZSTD)) {
      stream = new PushbackInputStream(new ZstdInputStream(stream), MAGIC_LENGTH);
    }
    magic = magic(stream);
    if (magic.equals("50415231") || magic.equals("4f626a01")) {
      return stream;
    }
    Charset charset = encoding.orElse(StandardCharsets.UTF_8);
    if (encoding.isEmpty() && magic.matches("((?!00)..00){2}|(00(?!00)..){2}")) {
      charset = magic.startsWith("00") ? StandardCharsets.UTF_16BE : StandardCharsets.UTF_16LE;
    }
    for (Map.Entry<String, String> mark : BYTE_ORDER_MARKS.entrySet()) {
      if (magic.startsWith(mark.getKey())) {
        stream.skipNBytes(mark.getKey().length() / 2);
        charset = Charset.forName(mark.getValue());
        break;
      }
    }
    return charset.equals(StandardCharsets.UTF_8) ? stream : new Utf8Stream(stream, charset);
  }

  static boolean isCompressed(String magic) {
    return magic.startsWith(GZIP) || magic.equals(ZSTD);
  }

  private static String magic(PushbackInputStream stream) throws IOException {
    byte[] first = stream.readNBytes(MAGIC_LENGTH);
    stream.unread(first);
    return HexFormat.of().formatHex(first);
  }

  /** Text of another encoding, as UTF-8. */
  private static final class Utf8Stream extends InputStream {
    private final Reader reader;
    private final Charset charset;
    private final char[] characters = new char[16 << 10];
    private InputStream ready = InputStream.nullInputStream();

    Utf8Stream(InputStream stream, Charset charset) {
      this.reader = new InputStreamReader(stream, charset.newDecoder());
      this.charset = charset;
    }

    @Override
    public int read() throws IOException {
      return refill() ? ready.read() : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      return refill() ? ready.read(target, offset, length) : -1;
    }

    @Override
    public int available() throws IOException {
      return ready.available() > 0 || reader.ready() ? 1 : 0;
    }

    @Override
    public void close() throws IOException {
      reader.close();
    }

    private boolean refill() throws IOException {
      if (ready.available() > 0) {
        return true;
      }
      try {
        int count = reader.read(characters, 0, characters.length - 1);
        if (count < 0) {
          return false;
        }
        if (Character.isHighSurrogate(characters[count - 1])) {
          characters[count++] = (char) reader.read();
        }
        ready =
            new ByteArrayInputStream(
                new String(characters, 0, count).getBytes(StandardCharsets.UTF_8));
        return true;
      } catch (CharacterCodingException e) {
        throw new IOException(
            "it is not " + charset + " text: name its encoding with --encoding", e);
      }
    }
  }
}
