package dev.tarn.ingest.changelog;

/**
 * A table as a change log names it.
 *
 * @param namespace its schema or database, or empty
 * @param inSchema whether the namespace is a schema among others in one database
 */
public record SourceTable(String namespace, String name, boolean inSchema) {
  /** Reads {@code namespace.name}, where a name may hold more points, as a collection's can. */
  static SourceTable ofQualified(String text) {
    int point = text.indexOf('.');
    return new SourceTable(text.substring(0, Math.max(point, 0)), text.substring(point + 1), false);
  }

  @Override
  public String toString() {
    return namespace.isEmpty() ? name : namespace + "." + name;
  }
}
