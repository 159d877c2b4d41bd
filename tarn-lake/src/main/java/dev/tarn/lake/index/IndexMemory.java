package dev.tarn.lake.index;

import dev.tarn.lake.io.Disk;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Zeroed memory for one index: from the heap up to a budget, and beyond that mapped from files,
 * which the operating system pages in and out.
 */
final class IndexMemory {
  // A small table is not worth the open files.
  private static final int MIN_MAPPED_BYTES = 1 << 16;

  private final Path folder;
  private final IdentityHashMap<ByteBuffer, RandomAccessFile> mapped = new IdentityHashMap<>();
  private final AtomicLong heapLeft;
  private long heapUsed;

  IndexMemory(Path folder, AtomicLong heapLeft) {
    this.folder = folder;
    this.heapLeft = heapLeft;
  }

  ByteBuffer allocate(int bytes) {
    if (bytes <= Math.max(MIN_MAPPED_BYTES, heapLeft.get())) {
      useHeap(bytes);
      return ByteBuffer.allocate(bytes).order(ByteOrder.nativeOrder());
    }
    try {
      Path path = Files.createTempFile(Files.createDirectories(folder), "index-", "");
      RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw");
      // Without a name, the file cannot outlive a crash.
      Files.delete(path);
      ByteBuffer buffer = map(file, bytes);
      mapped.put(buffer, file);
      return buffer;
    } catch (IOException e) {
      throw Disk.failure("map the key index in", folder, e);
    }
  }

  private static ByteBuffer map(RandomAccessFile file, int bytes) throws IOException {
    try {
      // Real zeros claim the space now. In a sparse file, a full disk would strike at some write.
      byte[] zeros = new byte[Math.min(bytes, 1 << 20)];
      for (int left = bytes; left > 0; left -= zeros.length) {
        file.write(zeros, 0, Math.min(left, zeros.length));
      }
      return file.getChannel()
          .map(FileChannel.MapMode.READ_WRITE, 0, bytes)
          .order(ByteOrder.nativeOrder());
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  /** Takes back a buffer, which must never be touched again. */
  void free(ByteBuffer buffer) {
    RandomAccessFile file = mapped.remove(buffer);
    if (file == null) {
      useHeap(-buffer.capacity());
      return;
    }
    // Only a garbage collection ends a mapping, but an empty file holds no pages.
    try (file) {
      file.setLength(0);
    } catch (IOException e) {
      throw Disk.failure("release the key index in", folder, e);
    }
  }

  void freeAll() {
    List.copyOf(mapped.keySet()).forEach(this::free);
    useHeap(-heapUsed);
  }

  private void useHeap(long bytes) {
    heapUsed += bytes;
    heapLeft.addAndGet(-bytes);
  }
}
