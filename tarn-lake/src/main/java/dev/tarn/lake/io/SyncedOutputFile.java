package dev.tarn.lake.io;

import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;

/** A local file that is on the disk once its stream is closed, which Iceberg's own is not. */
record SyncedOutputFile(String location, Path path) implements OutputFile {
  @Override
  public PositionOutputStream create() {
    return createOrOverwrite();
  }

  @Override
  public PositionOutputStream createOrOverwrite() {
    try {
      return new SyncedStream(new FileOutputStream(path.toFile()));
    } catch (IOException e) {
      throw Disk.failure("write", path, e);
    }
  }

  @Override
  public InputFile toInputFile() {
    return new LocalInputFile(location, path);
  }

  private static final class SyncedStream extends PositionOutputStream {
    private final FileOutputStream file;
    private final BufferedOutputStream buffered;
    private long position;
    private boolean closed;

    SyncedStream(FileOutputStream file) {
      this.file = file;
      this.buffered = new BufferedOutputStream(file, 1 << 16);
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void write(int value) throws IOException {
      buffered.write(value);
      position++;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      buffered.write(bytes, offset, length);
      position += length;
    }

    @Override
    public void close() throws IOException {
      if (!closed) {
        closed = true;
        try (file) {
          buffered.flush();
          file.getFD().sync();
        }
      }
    }
  }
}
