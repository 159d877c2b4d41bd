package dev.tarn.core.table;

/** The name of a table or view, held in lower case. */
public record TableName(String schema, String name) implements Comparable<TableName> {
  public static final String DEFAULT_SCHEMA = "public";

  /** The one database, which may stand before a schema. */
  public static final String DATABASE = "tarn";

  public TableName {
    schema = Names.fold(schema);
    name = Names.fold(name);
  }

  public static TableName of(String name) {
    return new TableName(DEFAULT_SCHEMA, name);
  }

  /** The name as SQL, qualified and quoted. */
  public String quoted() {
    return Names.quote(schema) + "." + Names.quote(name);
  }

  @Override
  public int compareTo(TableName other) {
    int bySchema = schema.compareTo(other.schema);
    return bySchema != 0 ? bySchema : name.compareTo(other.name);
  }

  /** The name as users see it, without the default schema. */
  @Override
  public String toString() {
    return schema.equals(DEFAULT_SCHEMA) ? name : schema + "." + name;
  }
}
