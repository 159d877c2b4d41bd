package dev.tarn.lake.io;

import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;

/** A metadata file. These are small and read to the end, so one read serves the whole stream. */
record LocalInputFile(String location, Path path) implements InputFile {
  @Override
  public long getLength() {
    return path.toFile().length();
  }

  @Override
  public boolean exists() {
    return Files.exists(path);
  }

  @Override
  public SeekableInputStream newStream() {
    return new BufferStream(Disk.read(path, 0, Math.toIntExact(getLength())));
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
