package dev.tarn.lake.io;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;

/** File operations that survive a power cut, and that fail with a message for users. */
public final class Disk {
  private static volatile DiskEvents events = DiskEvents.NONE;

  private Disk() {}

  /** Sets who hears of every step in this process. */
  public static void listen(DiskEvents listener) {
    events = listener;
  }

  public static void announce(DiskEvents.Step step, Path path) {
    try {
      events.on(step, path);
    } catch (IOException e) {
      throw failure("write", path, e);
    }
  }

  /** Comes before each write to a file that is to be durable. */
  public static void beforeWrite(Path file) throws IOException {
    events.on(DiskEvents.Step.WRITE, file);
  }

  public static void sync(Path file, java.io.FileDescriptor descriptor) throws IOException {
    events.on(DiskEvents.Step.SYNC, file);
    descriptor.sync();
    events.on(DiskEvents.Step.SYNCED, file);
  }

  /** Starts a file whose content is on the disk once the stream is closed. */
  public static OutputStream create(Path path) {
    try {
      beforeWrite(path);
      FileOutputStream file = new FileOutputStream(path.toFile());
      return new BufferedOutputStream(file, 1 << 16) {
        @Override
        public void close() throws IOException {
          try (file) {
            beforeWrite(path);
            flush();
            sync(path, file.getFD());
          }
        }
      };
    } catch (IOException e) {
      throw failure("write", path, e);
    }
  }

  /** Makes the names in a folder durable. Syncing a file covers only its content. */
  public static void syncFolder(Path folder) {
    try (FileChannel channel = FileChannel.open(folder, StandardOpenOption.READ)) {
      events.on(DiskEvents.Step.SYNC, folder);
      channel.force(true);
      events.on(DiskEvents.Step.SYNCED, folder);
    } catch (IOException e) {
      throw failure("sync", folder, e);
    }
  }

  public static void createFolder(Path folder) {
    if (Files.isDirectory(folder)) {
      return;
    }
    Path parent = requireNonNull(folder.toAbsolutePath().getParent());
    createFolder(parent);
    try {
      Files.createDirectories(folder);
    } catch (IOException e) {
      throw failure("create the folder", folder, e);
    }
    syncFolder(parent);
  }

  public static void write(FileChannel channel, ByteBuffer bytes, long position)
      throws IOException {
    for (long at = position; bytes.hasRemaining(); ) {
      at += channel.write(bytes, at);
    }
  }

  /** Reads up to {@code length} bytes; fewer if the file ends first. */
  public static ByteBuffer read(Path file, long position, int length) {
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ)) {
      ByteBuffer bytes = ByteBuffer.allocate(length);
      int read = 0;
      while (bytes.hasRemaining() && read >= 0) {
        read = channel.read(bytes, position + bytes.position());
      }
      return bytes.flip();
    } catch (NoSuchFileException e) {
      throw new TarnException(
          ErrorCode.DATA_DAMAGED,
          e,
          "Cannot read %s, which does not exist: restore it from a backup",
          file);
    } catch (IOException e) {
      throw failure("read", file, e);
    }
  }

  public static List<Path> list(Path folder) {
    try (Stream<Path> files = Files.list(folder)) {
      return files.toList();
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (IOException e) {
      throw failure("list", folder, e);
    }
  }

  /** Removes a file, or a folder with all that it holds. Links are not followed. */
  public static void delete(Path path) {
    if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      list(path).forEach(Disk::delete);
    }
    try {
      events.on(DiskEvents.Step.DELETE, path);
      Files.deleteIfExists(path);
    } catch (IOException e) {
      throw failure("remove", path, e);
    }
  }

  public static TarnException failure(String action, Path path, IOException cause) {
    return failure(action, path.toString(), cause);
  }

  public static TarnException failure(String action, String location, IOException cause) {
    String reason =
        cause instanceof FileSystemException system ? system.getReason() : cause.getMessage();
    return new TarnException(
        ErrorCode.STORAGE_FAILED,
        cause,
        "Cannot %s %s (%s): check the warehouse's files, permissions and free space",
        action,
        location,
        reason == null ? cause.getClass().getSimpleName() : reason);
  }
}
