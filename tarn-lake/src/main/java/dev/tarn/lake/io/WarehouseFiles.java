package dev.tarn.lake.io;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.core.scan.FileOrigin;
import dev.tarn.core.scan.ScanPart;
import dev.tarn.core.store.CacheStatistics;
import dev.tarn.core.table.Column;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.io.FileInfo;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A warehouse's files by their locations, local or remote. A local location never touches the
 * object store or the cache, which both start on first use. Safe for many threads.
 */
public final class WarehouseFiles implements AutoCloseable {
  private static final long MANIFEST_BYTES = 16 << 20;

  private final StorageAddress address;
  private final Path scratch;
  private final ObjectStore objects;
  private volatile @Nullable FileCache cache;
  // Each commit reads the manifests of the one before it.
  private final Cache<String, byte[]> manifests =
      Caffeine.newBuilder()
          .maximumWeight(MANIFEST_BYTES)
          .weigher((String unused, byte[] content) -> content.length)
          .executor(Runnable::run)
          .build();

  /** Copies of remote files go into a folder below {@code scratch}. */
  public WarehouseFiles(StorageAddress address, Path scratch) {
    this.address = address;
    this.scratch = scratch;
    this.objects = new ObjectStore(address.s3());
  }

  /** Fetches a file when a query needs it. */
  record Origin(WarehouseFiles files, ScannedFile file) implements FileOrigin {
    @Override
    public Hold hold() {
      return files.hold(file.location(), file.bytes());
    }

    @Override
    public List<Column> columns(List<Column> columns) {
      return file.values().isEmpty() ? columns : columns.stream().map(this::withValue).toList();
    }

    private Column withValue(Column column) {
      Object value = file.values().getOrDefault(column.id(), column.defaultValue());
      return new Column(column.id(), column.name(), column.type(), column.nullable(), value);
    }
  }

  public StorageAddress address() {
    return address;
  }

  /** The part of a scan that reads a file. Nothing is fetched until a query binds it. */
  public ScanPart.ParquetFile parquet(ScannedFile file, long fileRows, RoaringBitmap deleted) {
    return new ScanPart.ParquetFile(path(file.location()), fileRows, deleted, origin(file));
  }

  FileOrigin origin(ScannedFile file) {
    return Locations.isRemote(file.location()) || !file.values().isEmpty()
        ? new Origin(this, file)
        : FileOrigin.LOCAL;
  }

  /** Empty until a remote file has been used. */
  public Optional<CacheStatistics> cacheStatistics() {
    return Optional.ofNullable(cache).map(FileCache::statistics);
  }

  /** The folder that holds each table's log and lock, and by default its files. */
  public Path tables() {
    return Path.of(address.home(), "tables");
  }

  /** The file itself, or the place of its copy. */
  Path path(String location) {
    return Locations.isRemote(location) ? cache().path(location) : Locations.path(location);
  }

  FileOrigin.Hold hold(String location, long bytes) {
    return Locations.isRemote(location) ? cache().hold(location, bytes) : FileOrigin.Hold.NONE;
  }

  /** Makes a file that was written and synced at its {@link #path} the one at its location. */
  void keep(String location) {
    if (Locations.isRemote(location)) {
      objects.write(location, out -> Files.copy(path(location), out));
      cache().adopt(location);
    }
  }

  ByteBuffer read(String location) {
    return Locations.isRemote(location)
        ? ByteBuffer.wrap(
            isManifest(location) ? manifests.get(location, objects::read) : objects.read(location))
        : Disk.read(path(location), 0, Math.toIntExact(length(location)));
  }

  /** A stream whose content is durable once it is closed. */
  OutputStream write(String location) {
    if (!Locations.isRemote(location)) {
      return Disk.create(path(location));
    }
    return new java.io.ByteArrayOutputStream() {
      @Override
      public void close() {
        objects.write(location, this::writeTo);
        if (isManifest(location)) {
          manifests.put(location, toByteArray());
        }
      }
    };
  }

  /** The file's size, or 0 if there is none. */
  long length(String location) {
    return Locations.isRemote(location)
        ? objects.length(location)
        : path(location).toFile().length();
  }

  /** The files directly in a folder. */
  List<FileInfo> list(String folder) {
    if (Locations.isRemote(folder)) {
      return objects.list(folder).stream()
          .filter(file -> file.location().lastIndexOf('/') == folder.length())
          .toList();
    }
    return Disk.list(path(folder)).stream()
        .filter(Files::isRegularFile)
        .map(
            file ->
                new FileInfo(file.toString(), file.toFile().length(), file.toFile().lastModified()))
        .toList();
  }

  void delete(List<String> locations) {
    List<String> remote = new ArrayList<>();
    for (String location : locations) {
      if (Locations.isRemote(location)) {
        cache().forget(location);
        remote.add(location);
      } else {
        Disk.delete(path(location));
      }
    }
    objects.delete(remote);
  }

  void deleteFolder(String folder) {
    delete(
        Locations.isRemote(folder)
            ? objects.list(folder).stream().map(FileInfo::location).toList()
            : List.of(folder));
  }

  private static boolean isManifest(String location) {
    return location.endsWith(".avro");
  }

  private FileCache cache() {
    FileCache started = cache;
    return started == null ? startCache() : started;
  }

  private synchronized FileCache startCache() {
    FileCache started = cache;
    if (started == null) {
      started = new FileCache(scratch.resolve("cache"), address.cacheBytes(), objects::download);
      cache = started;
    }
    return started;
  }

  @Override
  public synchronized void close() {
    try (objects;
        FileCache started = cache) {
      cache = null;
    }
  }
}
