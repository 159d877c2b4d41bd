package dev.tarn.ingest;

import java.util.Map;
import java.util.Optional;

/** Lets each table record that it has a post, in the same commit as the post's rows. */
public interface Receipt {
  Receipt NONE = state -> Optional.of(Map.of());

  /**
   * Is asked once for each table, while no one else can write to it.
   *
   * @return the state entries to commit with the rows, or empty if the table has the post already
   */
  Optional<Map<String, String>> entries(Map<String, String> tableState);
}
