package dev.tarn.lake.log;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Table.VersionInfo;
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
  private final long baseVersion;
  private LogTail tail = LogTail.EMPTY;
  private @Nullable LogCodec codec;
  // Whether the last read is known to have reached all that was synced.
  private boolean complete;
  private Rows rows = LogTail.EMPTY.rows();
  private Rows deletedKeys = LogTail.EMPTY.deletedKeys();

  public LogSegment(Path path) {
    this.path = path;
    this.baseVersion = baseVersion(path).orElseThrow();
  }

  public static Path path(TableFolder folder, long baseVersion) {
    return folder.log().resolve(baseVersion + ".log");
  }

  /** The version that a file's name gives, if it is a segment's or its mark's. */
  public static OptionalLong baseVersion(Path path) {
    Matcher name =
        Pattern.compile("(\\d{1,18})\\.log(" + Pattern.quote(SyncMark.SUFFIX) + ")?")
            .matcher(String.valueOf(path.getFileName()));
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
    } catch (TarnException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw unreadable(path, frames.position(), e);
    }
  }

  /** Takes in all that has been appended since the last call. Fails if a synced record is lost. */
  public LogTail readLatest() {
    boolean checked = complete;
    readThrough(Long.MAX_VALUE);
    if (!checked || !complete) {
      long synced = SyncMark.read(path);
      // A writer may have got further in the meantime.
      if (synced > tail.length() && synced > readThrough(Long.MAX_VALUE).length()) {
        complete = false;
        throw Frames.damaged(path, tail.length(), "its commits reached byte " + synced);
      }
    }
    return tail;
  }

  /** Takes in the records that have been appended since the last call, up to a version. */
  public LogTail readThrough(long version) {
    complete = false;
    Frames frames = new Frames(path, tail.length());
    List<LogRecord> records = new ArrayList<>();
    long length = tail.length();
    VersionInfo last = tail.last();
    long previous = last == null ? baseVersion : last.version();
    long rowCount = tail.rows().size();
    for (DataInputStream frame = frames.next(); frame != null; frame = frames.next()) {
      try {
        if (codec == null || length == 0) {
          codec = LogCodec.readHeader(path, frame);
          rows = Rows.create(codec.columns());
          deletedKeys = Rows.create(codec.key());
        } else {
          LogRecord record = codec.read(frame);
          checkFollows(record, previous++, rowCount);
          if (record.info().version() > version) {
            break;
          }
          records.add(record);
          rowCount += record.added().size();
        }
      } catch (IOException | RuntimeException e) {
        throw unreadable(path, length, e);
      }
      length = frames.position();
    }
    complete = !frames.hasRest();
    if (!records.isEmpty()) {
      tail = apply(records, length);
    }
    return tail;
  }

  private static void checkFollows(LogRecord record, long previous, long rowCount)
      throws IOException {
    if (record.info().version() != previous + 1) {
      throw new IOException("version " + record.info().version() + " follows " + previous);
    }
    RoaringBitmap removed = record.removedFromLog();
    if (!removed.isEmpty() && Integer.toUnsignedLong(removed.last()) >= rowCount) {
      throw new IOException("a commit removes a row that none has added");
    }
  }

  private static TarnException unreadable(Path path, long position, Exception cause) {
    return cause instanceof TarnException known && known.code() == ErrorCode.UNSUPPORTED_FORMAT
        ? known
        : Frames.damaged(path, position, cause.toString());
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
