package dev.tarn.ingest.source;

import dev.tarn.ingest.format.RecordReader;
import dev.tarn.ingest.option.IngestOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A run of a file's records that can be read without the rest.
 *
 * @param size the file's, when it was listed
 * @param start a position in the file, or null for its start
 * @param end the offset of the next part's first record
 */
public record FilePart(String name, String path, long size, @Nullable String start, long end) {

  /**
   * All of a segment, if it is a file that other machines could open.
   *
   * @param held a table's position in it, which is yet to be checked
   */
  public static Optional<FilePart> whole(Segment segment, @Nullable String held) {
    return segment instanceof FileSegment file && file.positionKey().isPresent()
        ? Optional.of(
            new FilePart(file.name(), file.path().toString(), file.size(), held, Long.MAX_VALUE))
        : Optional.empty();
  }

  /**
   * Cuts what the table lacks of a {@linkplain #whole whole} file into parts of about so many
   * bytes. A compressed or binary file stays whole. Empty if it would have to start amid a binary
   * one.
   */
  public Optional<List<FilePart>> cut(long bytes, IngestOptions options, ReadContext context)
      throws IOException {
    FileSegment file = file(options);
    long held = start == null ? 0 : file.heldUpTo(start);
    String from = held > 0 ? start : null;
    List<FilePart> parts = new ArrayList<>();
    if (file.isPlainText()) {
      try (RecordReader reader = file.open(from, context)) {
        for (long next = held + bytes;
            next < size && reader.skipTo(next);
            next = reader.offset() + bytes) {
          parts.add(new FilePart(name, path, size, from, reader.offset()));
          from = file.position(reader.offset(), reader.line());
        }
      }
    } else if (held > 0 && file.isBinary()) {
      try (RecordReader reader = file.reread(context)) {
        return reader.skipTo(held) ? Optional.empty() : Optional.of(parts);
      }
    }
    parts.add(new FilePart(name, path, size, from, end));
    return Optional.of(parts);
  }

  public Segment open(IngestOptions options) {
    return file(options);
  }

  private FileSegment file(IngestOptions options) {
    return new FileSegment(name, Path.of(path), path, size, options, null);
  }
}
