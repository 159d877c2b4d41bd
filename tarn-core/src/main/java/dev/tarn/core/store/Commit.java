package dev.tarn.core.store;

import java.util.Map;

/**
 * What is committed together with a writer's rows.
 *
 * @param operation a word for the table's history, such as {@code insert} or {@code ingest}
 * @param state entries that a crash keeps if and only if it keeps the rows, such as a source's
 *     position or a view's base versions. Each stays until a later commit replaces it, whatever
 *     expires; an empty value removes it.
 */
public record Commit(String operation, Map<String, String> state) {
  public static Commit of(String operation) {
    return new Commit(operation, Map.of());
  }
}
