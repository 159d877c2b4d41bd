package dev.tarn.ingest.source;

import static java.util.Objects.requireNonNull;

import dev.tarn.ingest.format.ByteInput;
import dev.tarn.ingest.format.CountingStream;
import dev.tarn.ingest.format.Fingerprint;
import dev.tarn.ingest.format.Formats;
import dev.tarn.ingest.format.RecordReader;
import dev.tarn.ingest.option.FileFormat;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.option.ReadOptions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A file, up to the size that it had when it was listed. Offsets count bytes of its decoded text,
 * or rows if it is binary.
 */
class FileSegment implements Segment {
  private final String name;
  private final Path path;
  private final @Nullable String key;
  private final long size;
  private final boolean growing;
  private final boolean fromStart;
  private final ReadOptions options;
  private final Map<Fingerprint, Boolean> verified = new HashMap<>();
  private @Nullable FilePosition earlier;
  private @Nullable FilePosition reached;
  private @Nullable FileFormat format;
  private @Nullable Fingerprint wholeFile;
  private @Nullable ByteInput pass;
  private volatile @Nullable CountingStream counted;

  /**
   * Describes the file without opening it.
   *
   * @param key what identifies the file from run to run, unless it is a temporary one
   * @param earlier where this run's last pass over the file ended
   */
  FileSegment(
      String name,
      Path path,
      @Nullable String key,
      long size,
      IngestOptions options,
      @Nullable FilePosition earlier) {
    this.name = name;
    this.path = path;
    this.key = key;
    this.size = size;
    this.growing = options.follow();
    this.fromStart = options.fromStart();
    this.options = options.read();
    this.earlier = earlier;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Optional<String> positionKey() {
    return Optional.ofNullable(key).map(file -> "ingest.file:" + file);
  }

  @Override
  public RecordReader open(@Nullable String held, ReadContext context) throws IOException {
    if (format() == FileFormat.PARQUET) {
      return Formats.openParquet(path, context.notices());
    }
    FilePosition start = earlier != null ? earlier : held == null ? null : FilePosition.parse(held);
    CountingStream stream = stream();
    counted = stream;
    ByteInput input = input(stream);
    pass = input;
    try {
      RecordReader reader = reader(input, context);
      if (start != null && !isBinary() && !input.resume(start.content(), start.line())) {
        throw new IOException("it changed while it was being read: run again");
      }
      return reader;
    } catch (IOException | RuntimeException e) {
      input.close();
      throw e;
    }
  }

  @Override
  public RecordReader reread(ReadContext context) throws IOException {
    return format() == FileFormat.PARQUET
        ? Formats.openParquet(path, context.notices())
        : reader(input(stream()), context);
  }

  @Override
  public long heldUpTo(String position) throws IOException {
    if (fromStart) {
      return 0;
    }
    FilePosition held = FilePosition.parse(position);
    if (isBinary()) {
      return held.content().equals(wholeFile()) ? held.line() - 1 : 0;
    }
    if (earlier != null) {
      return 0;
    }
    Boolean same = verified.get(held.content());
    if (same == null) {
      same = hashOfFirst(held.content().length()).equals(held.content());
      verified.put(held.content(), same);
    }
    return same ? held.content().length() : 0;
  }

  @Override
  public String position(long offset, long line) throws IOException {
    if (isBinary()) {
      return new FilePosition(wholeFile(), line).toString();
    }
    Optional<Fingerprint> running = requireNonNull(pass).fingerprint(offset);
    return new FilePosition(running.isPresent() ? running.get() : hashOfFirst(offset), line)
        .toString();
  }

  @Override
  public void loaded(long offset, long line) throws IOException {
    reached = isBinary() || offset == 0 ? null : FilePosition.parse(position(offset, line));
    pass = null;
  }

  @Nullable FilePosition reached() {
    return reached;
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public long bytesRead() {
    CountingStream stream = counted;
    return stream == null ? 0 : stream.count();
  }

  Path path() {
    return path;
  }

  /** Whether a reader can go to a place without unpacking all before it. */
  boolean isPlainText() throws IOException {
    return !isBinary() && !Formats.isCompressed(path);
  }

  boolean isBinary() throws IOException {
    return format() == FileFormat.PARQUET || format() == FileFormat.AVRO;
  }

  private FileFormat format() throws IOException {
    if (format == null) {
      try (ByteInput input = input(stream())) {
        format = Formats.detect(name, input, options);
        if (earlier != null && !input.resume(earlier.content(), earlier.line())) {
          earlier = null;
        }
      }
    }
    return format;
  }

  private RecordReader reader(ByteInput input, ReadContext context) throws IOException {
    return format() == FileFormat.AVRO
        ? Formats.openAvro(input, context.notices())
        : Formats.openText(format(), input, options, context.columns(), context.notices());
  }

  private Fingerprint wholeFile() throws IOException {
    if (wholeFile == null) {
      wholeFile = hashOfFirst(Long.MAX_VALUE);
    }
    return wholeFile;
  }

  private Fingerprint hashOfFirst(long length) throws IOException {
    try (ByteInput input = input(stream())) {
      input.advanceTo(length);
      return input.fingerprint(input.offset()).orElseThrow();
    }
  }

  private CountingStream stream() throws IOException {
    return new CountingStream(Files.newInputStream(path), size);
  }

  private ByteInput input(InputStream stream) throws IOException {
    try {
      return Formats.input(stream, size, growing, options);
    } catch (IOException e) {
      stream.close();
      throw e;
    }
  }
}
