package dev.tarn.engine.system;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Table;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Reads from things that were listed a moment ago. One that is gone must not hide all the others.
 */
final class Listed {
  private Listed() {}

  /** Empty for a table or view that has been dropped since. */
  static <T> Optional<T> unlessDropped(Supplier<T> reader) {
    try {
      return Optional.of(reader.get());
    } catch (TarnException failure) {
      if (failure.code() != ErrorCode.TABLE_NOT_FOUND
          && failure.code() != ErrorCode.VIEW_NOT_FOUND) {
        throw failure;
      }
      return Optional.empty();
    }
  }

  /** Also empty for another engine's table that is out of reach. */
  static <T> Optional<T> unlessUnreadable(Table table, Function<Table, T> reader) {
    try {
      return unlessDropped(() -> reader.apply(table));
    } catch (TarnException failure) {
      if (!table.isForeign()) {
        throw failure;
      }
      return Optional.empty();
    }
  }
}
