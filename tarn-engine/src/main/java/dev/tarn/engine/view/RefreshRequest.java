package dev.tarn.engine.view;

import org.jspecify.annotations.Nullable;

/**
 * What {@code REFRESH} says.
 *
 * @param from the SQL of the first sequence value to redo
 * @param to the SQL of the last
 */
public record RefreshRequest(boolean full, @Nullable String from, @Nullable String to) {
  boolean isBounded() {
    return from != null || to != null;
  }
}
