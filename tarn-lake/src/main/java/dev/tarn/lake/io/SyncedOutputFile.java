package dev.tarn.lake.io;

import java.io.IOException;
import java.io.OutputStream;
import java.util.function.Supplier;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;

/** A file that is durable once its stream is closed, which Iceberg's own local one is not. */
record SyncedOutputFile(String location, Supplier<OutputStream> open, InputFile toInputFile)
    implements OutputFile {
  @Override
  public PositionOutputStream create() {
    return createOrOverwrite();
  }

  @Override
  public PositionOutputStream createOrOverwrite() {
    return new CountedStream(open.get());
  }

  private static final class CountedStream extends PositionOutputStream {
    private final OutputStream target;
    private long position;
    private boolean closed;

    CountedStream(OutputStream target) {
      this.target = target;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void write(int value) throws IOException {
      target.write(value);
      position++;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      target.write(bytes, offset, length);
      position += length;
    }

    @Override
    public void close() throws IOException {
      if (!closed) {
        closed = true;
        target.close();
      }
    }
  }
}
