package dev.tarn.embedded.jdbc;

import java.sql.Array;
import java.util.List;

/** An {@link Array}. Its items are exact, so dates and times are those of {@code java.time}. */
final class JdbcArray implements Facade.Part {
  private final JdbcType itemType;
  private final List<?> items;

  private JdbcArray(String itemType, List<?> items) {
    this.itemType = JdbcType.of(itemType);
    this.items = items;
  }

  static Array of(String itemType, List<?> items) {
    return Facade.of(Array.class, new JdbcArray(itemType, items), items);
  }

  public Object getArray() {
    return items.toArray();
  }

  public int getBaseType() {
    return itemType.code();
  }

  public String getBaseTypeName() {
    return itemType.name();
  }

  public void free() {}

  @Override
  public String toString() {
    return items.toString();
  }
}
