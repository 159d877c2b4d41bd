package dev.tarn.lake.log;

import dev.tarn.core.store.Table.VersionInfo;
import dev.tarn.lake.io.Disk;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.rows.Rows;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads the commits that follow one snapshot. The file is named for that snapshot's version. It
 * stays after a checkpoint for as long as the snapshot does, so every logged version remains
 * readable. Not safe for several threads.
 */
public final class LogSegment {
  private final Path path;
  private LogTail tail = LogTail.EMPTY;
  private @Nullable LogCodec codec;
  private Rows rows = LogTail.EMPTY.rows();
  private Rows deletedKeys = LogTail.EMPTY.deletedKeys();

  public LogSegment(Path path) {
    this.path = path;
  }

  public static Path path(TableFolder folder, long baseVersion) {
    return folder.log().resolve(baseVersion + ".log");
  }

  /** The version that a file's name gives, if it is a segment's. */
  public static OptionalLong baseVersion(Path path) {
    Matcher name = Pattern.compile("(\\d{1,18})\\.log").matcher(String.valueOf(path.getFileName()));
    return name.matches() ? OptionalLong.of(Long.parseLong(name.group(1))) : OptionalLong.empty();
  }

  /** The versions in a segment, without reading their rows. */
  public static List<VersionInfo> versions(Path path) {
    Frames frames = new Frames(path, 0);
    List<VersionInfo> versions = new ArrayList<>();
    try {
      DataInputStream header = frames.next();
      if (header != null) {
        LogCodec.readHeader(path, header);
        for (DataInputStream frame = frames.next(); frame != null; frame = frames.next()) {
          versions.add(LogCodec.readInfo(frame));
        }
      }
      return versions;
    } catch (IOException e) {
      throw Disk.failure("read", path, e);
    }
  }

  /** Takes in the records that have been appended since the last call, up to a version. */
  public LogTail readThrough(long version) {
    Frames frames = new Frames(path, tail.length());
    List<LogRecord> records = new ArrayList<>();
    long length = 0;
    try {
      for (DataInputStream frame = frames.next(); frame != null; frame = frames.next()) {
        if (codec == null || (tail.isEmpty() && length == 0)) {
          codec = LogCodec.readHeader(path, frame);
          rows = Rows.create(codec.columns());
          deletedKeys = Rows.create(codec.key());
        } else {
          LogRecord record = codec.read(frame);
          if (record.info().version() > version) {
            break;
          }
          records.add(record);
        }
        length = frames.position();
      }
    } catch (IOException e) {
      throw Disk.failure("read", path, e);
    }
    if (!records.isEmpty()) {
      tail = apply(records, length);
    }
    return tail;
  }

  // Earlier tails are still being read, so a bitmap is copied before it changes.
  private LogTail apply(List<LogRecord> records, long length) {
    RoaringBitmap removed = new RoaringBitmap();
    Map<String, RoaringBitmap> removedFromFiles = new HashMap<>();
    Map<String, String> state = new HashMap<>(tail.state());
    for (LogRecord record : records) {
      rows.addAll(record.added(), record.added().all());
      deletedKeys.addAll(record.deletedKeys(), record.deletedKeys().all());
      removed.or(record.removedFromLog());
      record
          .removedFromFiles()
          .forEach(
              (file, positions) ->
                  removedFromFiles
                      .computeIfAbsent(file, unused -> new RoaringBitmap())
                      .or(positions));
      state.putAll(record.state());
    }
    removed.or(tail.removed());
    tail.removedFromFiles()
        .forEach(
            (file, positions) ->
                removedFromFiles.merge(file, positions, (a, b) -> RoaringBitmap.or(a, b)));
    return new LogTail(
        records.get(records.size() - 1).info(),
        tail.isEmpty() ? records.get(0).info().committedAt() : tail.since(),
        length,
        rows.view(),
        removed,
        removedFromFiles,
        deletedKeys.view(),
        state);
  }
}
