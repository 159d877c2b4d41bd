package dev.tarn.ingest.source;

import dev.tarn.ingest.format.RecordReader;
import dev.tarn.ingest.option.IngestOptions;
import java.io.IOException;
import java.io.Serializable;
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
public record FilePart(String name, String path, long size, @Nullable String start, long end)
    implements Serializable {

  /**
   * Cuts a segment from a position on into parts of about so many bytes. A compressed or binary
   * file stays whole. Empty if the segment is not a file that other machines could open.
   */
  public static Optional<List<FilePart>> of(
      Segment segment, @Nullable String start, long bytes, ReadContext context) throws IOException {
    if (!(segment instanceof FileSegment file) || file.positionKey().isEmpty()) {
      return Optional.empty();
    }
    List<FilePart> parts = new ArrayList<>();
    String path = file.path().toString();
    String from = start;
    if (file.isPlainText()) {
      try (RecordReader reader = file.open(start, context)) {
        long next = (start == null ? 0 : file.heldUpTo(start)) + bytes;
        while (next < file.size() && reader.skipTo(next)) {
          parts.add(new FilePart(file.name(), path, file.size(), from, reader.offset()));
          from = file.position(reader.offset(), reader.line());
          next = reader.offset() + bytes;
        }
      }
    } else if (start != null && file.isBinary()) {
      // Its reader cannot start midway.
      return file.isHeldInFull(start, context) ? Optional.of(parts) : Optional.empty();
    }
    parts.add(new FilePart(file.name(), path, file.size(), from, Long.MAX_VALUE));
    return Optional.of(parts);
  }

  public Segment open(IngestOptions options) {
    return new FileSegment(name, Path.of(path), path, size, options, null);
  }
}
