package dev.tarn.ingest.source;

import dev.tarn.ingest.option.IngestOptions;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Records that a client has sent in one go. They wait in a file, so that no table waits for them.
 */
public final class PostSource implements Source {
  private final Path file;
  private final Segment segment;
  private boolean polled;

  /**
   * Reads the body to its end.
   *
   * @param receipt is what {@link Segment#receipt} gives
   */
  public PostSource(
      String name,
      InputStream body,
      Function<Map<String, String>, Optional<Map<String, String>>> receipt,
      IngestOptions options) {
    try {
      this.file = Files.createTempFile("tarn-ingest-", "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    boolean copied = false;
    try (OutputStream copy = Files.newOutputStream(file)) {
      this.segment =
          new FileSegment(name, file, null, body.transferTo(copy), options, null) {
            @Override
            public boolean isAtomic() {
              return true;
            }

            @Override
            public Optional<Map<String, String>> receipt(Map<String, String> state) {
              return receipt.apply(state);
            }
          };
      copied = true;
    } catch (IOException e) {
      throw ReadFailures.of(name, e);
    } finally {
      if (!copied) {
        close();
      }
    }
  }

  @Override
  public List<Segment> poll() {
    polled = true;
    return List.of(segment);
  }

  @Override
  public boolean isExhausted() {
    return polled;
  }

  @Override
  public void close() {
    try {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
