package dev.tarn.core.table;

import java.util.Optional;

/** Marks a table whose rows the engine works out from other tables, and can work out again. */
public final class Derivation {
  public static final String DERIVED = "tarn.derived";

  /** Names a BIGINT key column, never NULL, whose values a store may give a partition each. */
  public static final String SEGMENT_COLUMN = "tarn.segment-column";

  private Derivation() {}

  public static boolean isDerived(TableDefinition definition) {
    return definition.properties().containsKey(DERIVED);
  }

  public static Optional<Column> segmentColumn(TableDefinition definition) {
    return Optional.ofNullable(definition.properties().get(SEGMENT_COLUMN))
        .map(definition.schema()::column);
  }
}
