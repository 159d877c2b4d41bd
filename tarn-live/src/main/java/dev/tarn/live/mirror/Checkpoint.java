package dev.tarn.live.mirror;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.live.database.Columns;
import dev.tarn.live.url.SourceUrl;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a warehouse knows of one mirror as a whole, in a file that only one run holds. It is saved
 * after the tables commit, so the stream resumes at or before every table's own position.
 */
final class Checkpoint implements AutoCloseable {
  private static final int VERSION = 1;
  private static final ObjectMapper JSON = new ObjectMapper();

  private final SourceUrl url;
  private final Path folder;
  private final Path file;
  private final FolderLock lock;
  private final String name;
  private final Map<String, Mirrored> tables = new TreeMap<>();
  private Map<String, ?> offset = Map.of();

  /**
   * A source table whose snapshot is complete, and whose changes have been followed since.
   *
   * @param since the coordinate up to which the snapshot holds its changes
   * @param hadRows whether there is a table to miss, should it be dropped
   */
  record Mirrored(String since, Columns columns, boolean hadRows) {}

  private record Stored(
      int version,
      String source,
      String name,
      Map<String, Object> offset,
      Map<String, Mirrored> tables) {}

  Checkpoint(Path folder, SourceUrl url) {
    this.folder = folder;
    this.url = url;
    this.file = folder.resolve("checkpoint.json");
    this.lock = lock(folder, url);
    Optional<Stored> stored;
    try {
      stored = read();
    } catch (RuntimeException refused) {
      lock.close();
      throw refused;
    }
    this.name =
        stored
            .map(Stored::name)
            .orElse("tarn_" + UUID.randomUUID().toString().replace("-", "").substring(0, 12));
    if (stored.isPresent()) {
      offset = stored.get().offset();
      tables.putAll(stored.get().tables());
    }
  }

  Path folder() {
    return folder;
  }

  /** The name of what the mirror keeps on the server. */
  String name() {
    return name;
  }

  boolean isSaved() {
    return Files.exists(file);
  }

  /** Empty until the first snapshot is complete. */
  Map<String, ?> offset() {
    return offset;
  }

  void setOffset(Map<String, ?> committed) {
    offset = committed;
  }

  /** The map itself, to be changed. */
  Map<String, Mirrored> tables() {
    return tables;
  }

  void save() {
    Path next = folder.resolve("checkpoint.next");
    try {
      Files.write(
          next,
          JSON.writeValueAsBytes(
              new Stored(VERSION, url.toString(), name, new TreeMap<>(offset), tables)));
      sync(next);
      Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
      sync(folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void delete() {
    try (Stream<Path> files = Files.list(folder)) {
      for (Path each : files.toList()) {
        Files.delete(each);
      }
      Files.delete(folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    lock.close();
  }

  private static FolderLock lock(Path folder, SourceUrl url) {
    try {
      create(folder.toAbsolutePath());
      return FolderLock.tryAcquire(folder)
          .orElseThrow(
              () ->
                  new TarnException(
                      ErrorCode.OBJECT_IN_USE,
                      "Another run is mirroring %s into this warehouse: stop it first",
                      url));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A folder lost to a power cut would take the name of the server's slot with it. */
  private static void create(Path folder) throws IOException {
    Path parent = folder.getParent();
    if (parent != null && !Files.isDirectory(folder)) {
      create(parent);
      Files.createDirectories(folder);
      sync(parent);
    }
  }

  private Optional<Stored> read() {
    if (!isSaved()) {
      return Optional.empty();
    }
    try {
      JsonNode json = JSON.readTree(Files.readAllBytes(file));
      int version = json.path("version").asInt();
      if (version > VERSION) {
        throw new TarnException(
            ErrorCode.UNSUPPORTED_FORMAT,
            "%s is in format %d, and this release reads format %d: use a newer Tarn",
            file,
            version,
            VERSION);
      }
      if (version < VERSION || !Stream.of("name", "offset", "tables").allMatch(json::hasNonNull)) {
        throw damaged(null);
      }
      return Optional.of(JSON.treeToValue(json, Stored.class));
    } catch (JsonProcessingException e) {
      throw damaged(e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private TarnException damaged(@Nullable Exception cause) {
    return new TarnException(
        ErrorCode.DATA_DAMAGED,
        cause,
        "%s is damaged: restore it from a backup, or delete it to take new snapshots of %s, and"
            + " drop any replication slot that the old mirror had",
        file,
        url);
  }

  private static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
      channel.force(true);
    }
  }
}
