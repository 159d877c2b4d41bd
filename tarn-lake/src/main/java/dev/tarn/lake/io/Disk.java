package dev.tarn.lake.io;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.io.IOException;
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
  private Disk() {}

  /** Makes the names in a folder durable. Syncing a file covers only its content. */
  public static void syncFolder(Path folder) {
    try (FileChannel channel = FileChannel.open(folder, StandardOpenOption.READ)) {
      channel.force(true);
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
      Files.deleteIfExists(path);
    } catch (IOException e) {
      throw failure("remove", path, e);
    }
  }

  public static TarnException failure(String action, Path path, IOException cause) {
    String reason =
        cause instanceof FileSystemException system ? system.getReason() : cause.getMessage();
    return new TarnException(
        ErrorCode.STORAGE_FAILED,
        cause,
        "Cannot %s %s (%s): check the warehouse's files, permissions and free space",
        action,
        path,
        reason == null ? cause.getClass().getSimpleName() : reason);
  }
}
