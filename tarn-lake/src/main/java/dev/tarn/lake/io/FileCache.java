package dev.tarn.lake.io;

import dev.tarn.core.error.Cancellation;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.scan.FileOrigin;
import dev.tarn.core.store.CacheStatistics;
import dev.tarn.core.task.Daemons;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Local copies of remote files, up to a size. The least recently used go first, but never one that
 * is held. So the cache exceeds its size while readers hold more, and shrinks when they let go.
 */
final class FileCache implements AutoCloseable {
  private static final int DOWNLOADS = 8;
  private static final String PARTIAL = ".partial";

  private final CacheFolder folder;
  private final long maxBytes;
  private final BiConsumer<String, OutputStream> download;
  private final ExecutorService downloads =
      Executors.newFixedThreadPool(DOWNLOADS, Daemons.named("tarn-download"));
  private final Map<Path, Copy> copies = new LinkedHashMap<>(16, 0.75f, true);
  private long bytes;
  private long hits;
  private long misses;

  FileCache(Path parent, long maxBytes, BiConsumer<String, OutputStream> download) {
    this.folder = CacheFolder.take(parent);
    this.maxBytes = maxBytes;
    this.download = download;
    Map<Path, Long> ages = new HashMap<>();
    Disk.list(folder.path()).forEach(file -> ages.put(file, file.toFile().lastModified()));
    for (Path file : ages.keySet().stream().sorted(Comparator.comparing(ages::get)).toList()) {
      if (file.toString().endsWith(PARTIAL)) {
        Disk.delete(file);
      } else {
        add(file, file.toFile().length()).arrival.complete(true);
      }
    }
    evict();
  }

  /** Where a file's copy lies while it is held, and where a new file is written. */
  Path path(String location) {
    return folder
        .path()
        .resolve(UUID.nameUUIDFromBytes(location.getBytes(StandardCharsets.UTF_8)).toString());
  }

  /** Takes in a file that was written at its {@link #path} and has been uploaded. */
  synchronized void adopt(String location) {
    Path path = path(location);
    add(path, path.toFile().length()).arrival.complete(true);
    evict();
  }

  synchronized FileOrigin.Hold hold(String location, long size) {
    Path path = path(location);
    Copy known = copies.get(path);
    boolean usable =
        known != null
            && !known.arrival.isCompletedExceptionally()
            && (!known.arrival.isDone() || path.toFile().length() == size);
    Copy copy = known != null && usable ? known : add(path, size);
    copy.holds++;
    if (usable) {
      hits++;
    } else {
      misses++;
      // The download has a hold of its own, so that its file is never unaccounted for.
      copy.holds++;
      evict();
      downloads.execute(() -> fetch(location, copy));
    }
    return new Hold(copy);
  }

  /** Drops the copy of a file that is being removed. One that is held goes in its turn. */
  synchronized void forget(String location) {
    Path path = path(location);
    Copy copy = copies.get(path);
    if (copy == null) {
      Disk.delete(path);
    } else if (copy.holds == 0) {
      copies.remove(path);
      remove(copy);
    }
  }

  synchronized CacheStatistics statistics() {
    return new CacheStatistics("files", hits, misses, copies.size(), bytes, maxBytes);
  }

  private void fetch(String location, Copy copy) {
    Path partial = copy.path.resolveSibling(UUID.randomUUID() + PARTIAL);
    Throwable failure = null;
    try {
      if (isAbandoned(copy)) {
        throw new CancellationException();
      }
      Files.createDirectories(folder.path());
      try (FileOutputStream out = new FileOutputStream(partial.toFile())) {
        download.accept(location, out);
        // After a power cut, a copy of the right size is trusted.
        out.getFD().sync();
      }
      if (Files.size(partial) != copy.bytes) {
        throw new TarnException(
            ErrorCode.DATA_DAMAGED,
            "%s has %d bytes, and its table says %d: restore the file",
            location,
            Files.size(partial),
            copy.bytes);
      }
      Files.move(partial, copy.path, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      failure = Disk.failure("cache " + location + " in", folder.path(), e);
    } catch (RuntimeException | Error e) {
      failure = e;
    }
    partial.toFile().delete();
    finish(copy, failure);
  }

  // Under the cache's lock, so that no reader can join a download that is being given up.
  private synchronized boolean isAbandoned(Copy copy) {
    return copy.holds == 1 && copy.arrival.cancel(false);
  }

  private synchronized void finish(Copy copy, @Nullable Throwable failure) {
    if (failure == null) {
      copy.arrival.complete(true);
    } else {
      copy.arrival.completeExceptionally(failure);
      if (copies.remove(copy.path, copy)) {
        bytes -= copy.bytes;
      }
    }
    release(copy);
  }

  private synchronized void release(Copy copy) {
    copy.holds--;
    evict();
  }

  private Copy add(Path path, long size) {
    Copy copy = new Copy(path, size);
    Copy replaced = copies.put(path, copy);
    bytes += size - (replaced == null ? 0 : replaced.bytes);
    return copy;
  }

  private void evict() {
    Iterator<Copy> leastRecentFirst = copies.values().iterator();
    while (bytes > maxBytes && leastRecentFirst.hasNext()) {
      Copy copy = leastRecentFirst.next();
      if (copy.holds == 0) {
        leastRecentFirst.remove();
        remove(copy);
      }
    }
  }

  private void remove(Copy copy) {
    bytes -= copy.bytes;
    copy.path.toFile().delete();
  }

  @Override
  public void close() {
    downloads.shutdown();
    folder.close();
  }

  private static final class Copy {
    private final Path path;
    private final long bytes;
    private final CompletableFuture<Boolean> arrival = new CompletableFuture<>();
    private int holds;

    Copy(Path path, long bytes) {
      this.path = path;
      this.bytes = bytes;
    }
  }

  private final class Hold implements FileOrigin.Hold {
    private final Copy copy;
    private final AtomicBoolean closed = new AtomicBoolean();

    Hold(Copy copy) {
      this.copy = copy;
    }

    @Override
    public void await() {
      if (copy.arrival.isDone() && !copy.arrival.isCompletedExceptionally()) {
        return;
      }
      try {
        // It looks up now and then, for a statement that has been cancelled.
        while (!copy.arrival.copy().completeOnTimeout(false, 200, TimeUnit.MILLISECONDS).join()) {
          Cancellation.check();
        }
      } catch (CompletionException e) {
        throw TarnException.from(e);
      }
    }

    @Override
    public void close() {
      if (!closed.getAndSet(true)) {
        release(copy);
      }
    }
  }
}
