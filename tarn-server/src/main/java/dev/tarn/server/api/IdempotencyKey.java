package dev.tarn.server.api;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.ingest.Receipt;
import dev.tarn.server.http.Refusal;
import dev.tarn.server.security.Sha256;
import java.io.InputStream;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Makes a post happen once. Its key is committed with its rows, so after any crash a table has both
 * or neither.
 *
 * <p>A table keeps its latest keys in a ring of state entries, so that a commit rewrites only a few
 * of them. A key is a space, 16 characters of its hash, and 8 of the hash of its post's body.
 */
final class IdempotencyKey implements Receipt {
  /** A table knows at least this many of its latest keys. */
  static final int KEPT = 10_000;

  private static final String PAGE = "http.keys.1.";
  private static final String CURRENT_PAGE = PAGE + "current";
  private static final int KEYS_PER_PAGE = 40;
  private static final int PAGES = KEPT / KEYS_PER_PAGE + 1;

  private final String hash;
  private final MessageDigest body = Sha256.start();
  private @Nullable String entry;

  /** Each user has keys of their own. */
  IdempotencyKey(String user, String key) {
    if (key.isBlank() || key.length() > 255) {
      throw Refusal.badRequest("An Idempotency-Key has 1 to 255 characters, such as a UUID");
    }
    this.hash = Sha256.of(user + "\0" + key).substring(0, 16);
  }

  /** A short name that a repeat of the post shares. */
  String hash() {
    return hash;
  }

  /** The body must be read through this, to its end, before any table is asked. */
  InputStream watch(InputStream stream) {
    return new DigestInputStream(stream, body);
  }

  @Override
  public synchronized Optional<Map<String, String>> entries(Map<String, String> state) {
    if (entry == null) {
      entry = " " + hash + Sha256.finish(body).substring(0, 8);
    }
    for (Map.Entry<String, String> page : state.entrySet()) {
      int at = page.getKey().startsWith(PAGE) ? page.getValue().indexOf(" " + hash) : -1;
      if (at >= 0 && page.getValue().startsWith(entry, at)) {
        return Optional.empty();
      }
      if (at >= 0) {
        throw new TarnException(
            ErrorCode.IDEMPOTENCY_KEY_REUSED,
            "This Idempotency-Key was used for a post with another body: give each post a key of"
                + " its own, and repeat a post byte for byte");
      }
    }
    int current = Integer.parseInt(state.getOrDefault(CURRENT_PAGE, "0"));
    String keys = state.getOrDefault(PAGE + current, "");
    if (keys.length() < KEYS_PER_PAGE * entry.length()) {
      return Optional.of(Map.of(PAGE + current, keys + entry));
    }
    int next = (current + 1) % PAGES;
    return Optional.of(Map.of(PAGE + next, entry, CURRENT_PAGE, Integer.toString(next)));
  }
}
