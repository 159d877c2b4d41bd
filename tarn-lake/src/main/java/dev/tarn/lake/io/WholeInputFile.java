package dev.tarn.lake.io;

import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/** A metadata file. These are small and read to the end, so one read serves the whole stream. */
final class WholeInputFile implements InputFile {
  private final String location;
  private final Supplier<ByteBuffer> source;
  private @Nullable ByteBuffer content;

  WholeInputFile(String location, Supplier<ByteBuffer> source) {
    this.location = location;
    this.source = source;
  }

  @Override
  public String location() {
    return location;
  }

  @Override
  public long getLength() {
    return content().limit();
  }

  // A missing file fails at its first read, with its name.
  @Override
  public boolean exists() {
    return true;
  }

  @Override
  public SeekableInputStream newStream() {
    return new BufferStream(content().duplicate());
  }

  private synchronized ByteBuffer content() {
    if (content == null) {
      content = source.get();
    }
    return content;
  }

  private static final class BufferStream extends SeekableInputStream {
    private final ByteBuffer content;

    BufferStream(ByteBuffer content) {
      this.content = content;
    }

    @Override
    public long getPos() {
      return content.position();
    }

    @Override
    public void seek(long position) {
      content.position((int) Math.min(position, content.limit()));
    }

    @Override
    public int read() {
      return content.hasRemaining() ? content.get() & 0xff : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) {
      int count = Math.min(length, content.remaining());
      content.get(target, offset, count);
      return count == 0 && length > 0 ? -1 : count;
    }
  }
}
