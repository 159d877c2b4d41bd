package dev.tarn.lake.io;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.module.OptionalModule;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.DelegateFileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The object store, connected on first use, with failures that users can read. */
final class ObjectStore implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ObjectStore.class);

  private final Map<String, String> settings;
  private @Nullable DelegateFileIO io;

  ObjectStore(Map<String, String> settings) {
    this.settings = settings;
  }

  /** Writes an object's content. */
  interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  private interface Request<T> {
    T send(DelegateFileIO io) throws IOException;
  }

  byte[] read(String location) {
    return send(
        "read",
        location,
        io -> {
          try (InputStream in = io.newInputFile(location).newStream()) {
            return in.readAllBytes();
          }
        });
  }

  void download(String location, OutputStream target) {
    send(
        "read",
        location,
        io -> {
          try (InputStream in = io.newInputFile(location).newStream()) {
            byte[] buffer = new byte[1 << 16];
            for (int read = in.read(buffer); read >= 0; read = in.read(buffer)) {
              try {
                target.write(buffer, 0, read);
              } catch (IOException local) {
                throw Disk.failure("cache", location, local);
              }
            }
            return true;
          }
        });
  }

  /** Returns once the store has confirmed the whole object. */
  void write(String location, Content content) {
    send(
        "write",
        location,
        io -> {
          try (OutputStream out = io.newOutputFile(location).createOrOverwrite()) {
            content.writeTo(out);
          }
          return true;
        });
  }

  /** The object's size, or 0 if there is none. */
  long length(String location) {
    return send(
        "find",
        location,
        io -> {
          InputFile file = io.newInputFile(location);
          return file.exists() ? file.getLength() : 0;
        });
  }

  List<FileInfo> list(String folder) {
    return send(
        "list",
        folder,
        io -> {
          List<FileInfo> files = new ArrayList<>();
          io.listPrefix(folder + "/").forEach(files::add);
          return files;
        });
  }

  void delete(List<String> locations) {
    if (!locations.isEmpty()) {
      send(
          "remove",
          locations.get(0),
          io -> {
            if (locations.size() == 1) {
              io.deleteFile(locations.get(0));
            } else {
              io.deleteFiles(locations);
            }
            return true;
          });
    }
  }

  @CanIgnoreReturnValue
  private <T> T send(String action, String location, Request<T> request) {
    if (!Locations.isS3(location)) {
      throw new TarnException(
          ErrorCode.UNSUPPORTED_FORMAT,
          "Cannot %s %s: Tarn reaches only local files and S3. Copy the table to one of those",
          action,
          location);
    }
    try {
      return request.send(io());
    } catch (TarnException e) {
      throw e;
    } catch (NotFoundException e) {
      throw new TarnException(
          ErrorCode.DATA_DAMAGED,
          e,
          "Cannot %s %s, which does not exist: restore it, or check the s3 settings",
          action,
          location);
    } catch (IOException | RuntimeException e) {
      throw new TarnException(
          ErrorCode.STORE_UNAVAILABLE,
          e,
          "Cannot %s %s (%s): check the s3 settings, the bucket and the network",
          action,
          location,
          e.getMessage());
    }
  }

  private synchronized DelegateFileIO io() {
    if (io == null) {
      io = OptionalModule.S3.service(ObjectStoreProvider.class, LOG::warn).open(settings);
    }
    return io;
  }

  @Override
  public synchronized void close() {
    if (io != null) {
      io.close();
    }
  }
}
