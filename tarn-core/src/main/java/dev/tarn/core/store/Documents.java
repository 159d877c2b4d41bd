package dev.tarn.core.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Small named texts that the catalog keeps durably, where every process sees the same ones. */
public interface Documents {
  Optional<String> get(String kind, String name);

  /** The texts of one kind, in the order of their names. */
  Map<String, String> list(String kind);

  /**
   * Stores a text if the present one is the expected one, and says whether it did. Null stands for
   * no document, on either side.
   */
  boolean replace(String kind, String name, @Nullable String expected, @Nullable String text);

  /** Changes a text on top of whatever others store meanwhile, and returns what was stored. */
  @CanIgnoreReturnValue
  default Optional<String> update(
      String kind, String name, UnaryOperator<Optional<String>> change) {
    while (true) {
      Optional<String> before = get(kind, name);
      Optional<String> after = change.apply(before);
      if (after.equals(before) || replace(kind, name, before.orElse(null), after.orElse(null))) {
        return after;
      }
    }
  }
}
