package dev.tarn.lake.index;

import static java.util.Objects.requireNonNull;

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
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.OutOfMemoryException;

/**
 * Zeroed memory for one index, within an {@link IndexBudget}. Mapped files come last: the operating
 * system keeps writing their changed pages out, and each then faults at its next change.
 */
final class IndexMemory {
  // A small table is not worth the open files.
  private static final int ALWAYS_ON_HEAP_BYTES = 1 << 16;

  private final IndexBudget budget;
  private final IdentityHashMap<ByteBuffer, Runnable> releases = new IdentityHashMap<>();

  IndexMemory(IndexBudget budget) {
    this.budget = budget;
  }

  ByteBuffer allocate(int bytes) {
    if (bytes <= Math.max(ALWAYS_ON_HEAP_BYTES, budget.heapLeft().get())) {
      ByteBuffer buffer = ByteBuffer.allocate(bytes);
      budget.heapLeft().addAndGet(-bytes);
      return lend(buffer, () -> budget.heapLeft().addAndGet(bytes));
    }
    try {
      ArrowBuf offHeap = budget.offHeap().get().buffer(bytes);
      return lend(offHeap.setZero(0, bytes).nioBuffer(0, bytes), offHeap::close);
    } catch (OutOfMemoryException overItsLimit) {
      return inFile(bytes);
    }
  }

  private ByteBuffer lend(ByteBuffer buffer, Runnable release) {
    releases.put(buffer, release);
    return buffer.order(ByteOrder.nativeOrder());
  }

  private ByteBuffer inFile(int bytes) {
    Path folder = budget.spillFolder();
    try {
      Path path = Files.createTempFile(Files.createDirectories(folder), "index-", "");
      RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw");
      // Without a name, the file cannot outlive a crash.
      Files.delete(path);
      return lend(map(file, bytes), () -> unmap(file));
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
      return file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, bytes);
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  // Only a garbage collection ends a mapping, but an empty file holds no pages.
  private void unmap(RandomAccessFile file) {
    try (file) {
      file.setLength(0);
    } catch (IOException e) {
      throw Disk.failure("release the key index in", budget.spillFolder(), e);
    }
  }

  /** Takes back a buffer, which must never be touched again. */
  void free(ByteBuffer buffer) {
    requireNonNull(releases.remove(buffer)).run();
  }

  void freeAll() {
    List.copyOf(releases.keySet()).forEach(this::free);
  }
}
