package dev.tarn.ingest.format;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.atomic.AtomicLong;

/** Counts a stream's bytes, and ends it at a fixed length however much it grows. */
public final class CountingStream extends FilterInputStream {
  private final long length;
  private final AtomicLong count = new AtomicLong();

  public CountingStream(InputStream stream, long length) {
    super(stream);
    this.length = length;
  }

  /** Safe to call from any thread. */
  public long count() {
    return count.get();
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] target, int offset, int most) throws IOException {
    int read = left() == 0 ? -1 : in.read(target, offset, (int) Math.min(most, left()));
    count.addAndGet(Math.max(read, 0));
    return read;
  }

  @Override
  public long skip(long most) throws IOException {
    long skipped = in.skip(Math.min(most, left()));
    count.addAndGet(skipped);
    return skipped;
  }

  /** Says that more is ready even at a known end, so that a reader goes on to find that end. */
  @Override
  public int available() throws IOException {
    return length == Long.MAX_VALUE ? in.available() : 1;
  }

  private long left() {
    return length - count.get();
  }
}
