package dev.tarn.server.postgres.copy;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of an incoming {@code COPY}, each cell as bytes. */
interface CopyRows {
  /** Null at the end. A null cell is NULL. */
  @Nullable List<byte @Nullable []> next() throws IOException;

  static TarnException tooLong(int limit) {
    return new TarnException(
        ErrorCode.LIMIT_EXCEEDED,
        "A row is longer than %,d bytes: look for an unclosed quote, or raise"
            + " server.postgres.max-message-size",
        limit);
  }
}
