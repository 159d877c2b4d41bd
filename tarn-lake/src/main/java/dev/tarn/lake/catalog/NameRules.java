package dev.tarn.lake.catalog;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.PlainView;
import dev.tarn.core.table.TableName;
import java.util.List;
import java.util.stream.Stream;

/** What every catalog checks before it changes a name, and how it says no. */
final class NameRules {
  private NameRules() {}

  static void requireNoTable(Catalog catalog, TableName name) {
    requireSchema(catalog, name.schema());
    if (catalog.table(name).isPresent()) {
      throw tableExists(name);
    }
  }

  static void requireNoView(Catalog catalog, TableName name) {
    if (catalog.plainViews().all().stream().anyMatch(view -> view.name().equals(name))) {
      throw new TarnException(
          ErrorCode.ALREADY_EXISTS, "View %s already exists: drop it or choose another name", name);
    }
  }

  static void requireDroppable(Catalog catalog, String schema) {
    if (schema.equals(TableName.DEFAULT_SCHEMA)) {
      throw new TarnException(
          ErrorCode.OBJECT_IN_USE, "Cannot drop %s, which is the default schema", schema);
    }
    requireSchema(catalog, schema);
    List<String> held =
        Stream.concat(
                catalog.tables().keySet().stream(),
                catalog.plainViews().all().stream().map(PlainView::name))
            .filter(name -> name.schema().equals(schema))
            .map(TableName::toString)
            .toList();
    if (!held.isEmpty()) {
      throw new TarnException(
          ErrorCode.OBJECT_IN_USE,
          "Schema %s is not empty: first drop %s",
          schema,
          String.join(", ", held));
    }
  }

  static TarnException tableExists(TableName name) {
    return new TarnException(
        ErrorCode.ALREADY_EXISTS, "Table %s already exists: drop it or choose another name", name);
  }

  static TarnException schemaExists(String schema) {
    return new TarnException(
        ErrorCode.ALREADY_EXISTS, "Schema %s already exists: choose another name", schema);
  }

  static TarnException noTable(TableName name) {
    return new TarnException(ErrorCode.TABLE_NOT_FOUND, "There is no table %s", name);
  }

  static TarnException noView(TableName name) {
    return new TarnException(ErrorCode.VIEW_NOT_FOUND, "There is no view %s", name);
  }

  static TarnException unknownOutcome(TableName name, TarnException cause) {
    return new TarnException(
        ErrorCode.COMMIT_UNKNOWN,
        cause,
        "It is not known whether the commit to %s happened, so read the table before you write"
            + " again. %s",
        name,
        cause.getMessage());
  }

  private static void requireSchema(Catalog catalog, String schema) {
    List<String> schemas = catalog.schemas();
    if (!schemas.contains(schema)) {
      throw new TarnException(
          ErrorCode.SCHEMA_NOT_FOUND,
          "There is no schema %s: the schemas are %s, and CREATE SCHEMA adds one",
          schema,
          String.join(", ", schemas));
    }
  }
}
