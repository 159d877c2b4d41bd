package dev.tarn.ingest.source;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.ingest.option.FileFormat;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.record.Notices;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** Files, folders, pipes and standard input, in the order given. */
public final class FileSource implements Source {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(200);

  private final List<String> names;
  private final InputStream standardInput;
  private final IngestOptions options;
  private final Notices notices;
  private final Map<Path, Seen> seen = new HashMap<>();
  private final Map<Path, Stamp> settling = new HashMap<>();
  private final Set<Path> listed = new HashSet<>();
  private final List<Path> spools = new ArrayList<>();
  private final Map<String, StreamChunks> followed = new LinkedHashMap<>();
  private final AtomicBoolean interrupted = new AtomicBoolean();
  private boolean polled;
  private boolean watchable;

  private record Stamp(long size, FileTime modified) {}

  private record Seen(Stamp stamp, FileSegment segment) {}

  /** Checks that each name is {@code -} or something that exists. */
  public FileSource(
      List<String> names, InputStream standardInput, IngestOptions options, Notices notices) {
    this.names = names.stream().distinct().toList();
    this.standardInput = standardInput;
    this.options = options;
    this.notices = notices;
    for (String name : names) {
      if (!name.equals("-") && !exists(name)) {
        throw new TarnException(
            ErrorCode.INVALID_INPUT, "There is no file or folder %s: check the path", name);
      }
    }
  }

  private static boolean exists(String name) {
    try {
      return !name.isEmpty() && Files.exists(Path.of(name));
    } catch (InvalidPathException e) {
      return false;
    }
  }

  @Override
  public List<Segment> poll() {
    if (polled && followed.values().stream().allMatch(StreamChunks::isExhausted)) {
      LockSupport.parkNanos(POLL_INTERVAL.toNanos());
    }
    List<Segment> segments = new ArrayList<>();
    listed.clear();
    for (String name : names) {
      try {
        add(name, segments);
      } catch (NoSuchFileException removedMeanwhile) {
        if (!options.follow()) {
          throw ReadFailures.of(name, removedMeanwhile);
        }
      } catch (IOException e) {
        throw ReadFailures.of(name, e);
      }
    }
    polled = true;
    // A file that comes back goes on from its tables' positions, unless those are being ignored.
    if (!options.fromStart()) {
      seen.keySet().retainAll(listed);
      settling.keySet().retainAll(listed);
    }
    return segments;
  }

  private void add(String name, List<Segment> segments) throws IOException {
    Path path = Path.of(name);
    if (name.equals("-") || Files.readAttributes(path, BasicFileAttributes.class).isOther()) {
      if (!polled) {
        addStream(name, segments);
      }
      StreamChunks chunks = followed.get(name);
      if (chunks != null) {
        chunks.poll().ifPresent(segments::add);
      }
      return;
    }
    watchable = true;
    List<Path> files =
        Files.isDirectory(path) ? FileListing.list(path, options.read(), notices) : List.of(path);
    if (files.isEmpty() && !options.follow()) {
      notices.say("The folder " + name + " holds no data file.");
    }
    for (Path file : files) {
      addFile(file, segments);
    }
  }

  private void addFile(Path file, List<Segment> segments) throws IOException {
    Path real = file.toRealPath();
    BasicFileAttributes attributes = Files.readAttributes(real, BasicFileAttributes.class);
    Stamp stamp = new Stamp(attributes.size(), attributes.lastModifiedTime());
    listed.add(real);
    Seen last = seen.get(real);
    if (last != null && (!polled || last.stamp().equals(stamp))) {
      return;
    }
    FileSegment segment =
        new FileSegment(
            file.toAbsolutePath().normalize().toString(),
            real,
            real.toString(),
            stamp.size(),
            options,
            last == null ? null : last.segment().reached());
    // A binary or compressed file is of use only when it is whole, so it must first stop growing.
    boolean whole = file.toString().matches("(?i).*\\.(parquet|avro|gz|gzip|zst|zstd)");
    if (polled && whole && !stamp.equals(settling.put(real, stamp))) {
      return;
    }
    settling.remove(real);
    seen.put(real, new Seen(stamp, segment));
    segments.add(segment);
  }

  /** Creating a table takes two passes, and Parquet is read from its end: both need a copy. */
  private void addStream(String given, List<Segment> segments) throws IOException {
    String name = given.equals("-") ? "standard input" : given;
    InputStream stream = given.equals("-") ? standardInput : new FileInputStream(given);
    StreamSegment once = new StreamSegment(name, stream, options.read(), interrupted::get);
    if (options.read().format().equals(Optional.of(FileFormat.PARQUET))
        || (options.create() && !options.follow())) {
      segments.add(spool(name, stream));
    } else if (options.create()) {
      followed.put(given, new StreamChunks(once, notices));
    } else {
      segments.add(once);
    }
  }

  private Segment spool(String name, InputStream stream) throws IOException {
    Path spool = Files.createTempFile("tarn-ingest-", "");
    spools.add(spool);
    try (OutputStream copy = Files.newOutputStream(spool)) {
      long size = new Pipe(stream, interrupted::get, () -> {}).transferTo(copy);
      return new FileSegment(name, spool, null, size, options, null);
    }
  }

  @Override
  public boolean isExhausted() {
    return polled
        && !(options.follow() && watchable)
        && followed.values().stream().allMatch(StreamChunks::isExhausted);
  }

  @Override
  public void interrupt() {
    interrupted.set(true);
  }

  @Override
  public void close() {
    followed.values().forEach(StreamChunks::close);
    for (Path spool : spools) {
      try {
        Files.deleteIfExists(spool);
      } catch (IOException e) {
        notices.say("The temporary file " + spool + " could not be removed.");
      }
    }
  }
}
