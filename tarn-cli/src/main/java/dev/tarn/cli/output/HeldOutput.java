package dev.tarn.cli.output;

import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.charset.StandardCharsets;

/**
 * Buffers one result as UTF-8. Closing drops what was not flushed, so a statement that fails early
 * prints nothing, and one that fails later only has its last line ended.
 */
final class HeldOutput extends Writer {
  private static final int CAPACITY = 1 << 16;

  private final OutputStream out;
  private final StringBuilder held = new StringBuilder();
  private boolean lineOpen;

  HeldOutput(OutputStream out) {
    this.out = out;
  }

  @Override
  public void write(char[] characters, int offset, int length) throws IOException {
    held.append(characters, offset, length);
    flushIfFull();
  }

  @Override
  public void write(String text) throws IOException {
    held.append(text);
    flushIfFull();
  }

  @Override
  public void write(int character) throws IOException {
    held.append((char) character);
    flushIfFull();
  }

  @Override
  public void flush() throws IOException {
    if (!held.isEmpty()) {
      lineOpen = held.charAt(held.length() - 1) != '\n';
      out.write(held.toString().getBytes(StandardCharsets.UTF_8));
      out.flush();
      held.setLength(0);
    }
  }

  @Override
  public void close() throws IOException {
    if (lineOpen) {
      lineOpen = false;
      out.write('\n');
    }
  }

  private void flushIfFull() throws IOException {
    if (held.length() >= CAPACITY && !Character.isHighSurrogate(held.charAt(held.length() - 1))) {
      flush();
    }
  }
}
