package dev.tarn.duckdb;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Names;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * Writes the SQL that reads Parquet files by field id. Safe for many threads.
 *
 * <p>DuckDB can match ids itself, given a schema, but parses each of its types again for each file
 * at each bind. So the names behind the ids are read once from the footer and remembered instead.
 */
final class ParquetFiles {
  private static final int REMEMBERED_FILES = 100_000;
  private static final String POSITION = "file_row_number";

  // Without can_have_nan, DuckDB skips row groups by a maximum that leaves NaN out.
  private static final String OPTIONS = ", hive_partitioning = false, can_have_nan = true)";

  private final Map<Path, Footer> footers = new ConcurrentHashMap<>();
  private final Map<Footer, Footer> distinctFooters = new ConcurrentHashMap<>();

  /** A file's fields by id. Files with equal footers can be read together. */
  private record Footer(Map<Integer, Field> fields) {}

  private record Field(String name, String type) {}

  /** The select list and the FROM clause of a scan. {@code file_row_number} is a row's position. */
  record Read(String columns, String from) {}

  /** Reads the footers that are not known yet, all in one query. */
  void learn(DuckConnection connection, List<Path> files) {
    if (footers.size() > REMEMBERED_FILES) {
      footers.clear();
    }
    List<Path> unknown =
        files.stream().filter(file -> !footers.containsKey(file)).distinct().toList();
    if (unknown.isEmpty()) {
      return;
    }
    Map<String, Map<Integer, Field>> fields = new HashMap<>();
    try (Rows rows =
        connection.query(
            "SELECT file_name, field_id, name, duckdb_type FROM parquet_schema("
                + paths(unknown)
                + ")")) {
      while (rows.next()) {
        Map<Integer, Field> ofFile =
            fields.computeIfAbsent(String.valueOf(rows.value(0)), file -> new HashMap<>());
        if (rows.value(1) instanceof Number id) {
          ofFile.put(
              id.intValue(),
              new Field(String.valueOf(rows.value(2)), String.valueOf(rows.value(3))));
        }
      }
    } catch (TarnException e) {
      if (e.code() != ErrorCode.QUERY_FAILED && e.code() != ErrorCode.STORAGE_FAILED) {
        throw e;
      }
      throw new TarnException(
          e.code() == ErrorCode.QUERY_FAILED || !unknown.stream().allMatch(Files::exists)
              ? ErrorCode.DATA_DAMAGED
              : e.code(),
          e,
          "Cannot read a table's file (%s): restore it from a backup",
          DuckErrors.withoutExcerpt(e).getMessage());
    }
    for (Path file : unknown) {
      Map<Integer, Field> found = fields.get(file.toAbsolutePath().toString());
      if (found != null && found.isEmpty()) {
        // Every column would seem to be missing, and read as NULL.
        throw new TarnException(
            ErrorCode.UNSUPPORTED_FORMAT,
            "%s has no Iceberg field ids: have the engine that added it rewrite it",
            file);
      }
      if (found != null
          && found.values().stream().noneMatch(field -> Names.same(field.name, POSITION))) {
        footers.put(file, distinctFooters.computeIfAbsent(new Footer(found), footer -> footer));
      }
    }
  }

  /** One read for each set of files with the same fields. */
  List<Read> read(List<Path> files, List<Column> columns) {
    Map<Optional<Footer>, List<Path>> groups =
        files.stream()
            .collect(
                Collectors.groupingBy(
                    file -> Optional.ofNullable(footers.get(file)),
                    LinkedHashMap::new,
                    Collectors.toList()));
    return groups.entrySet().stream()
        .map(
            group ->
                group
                    .getKey()
                    .map(footer -> byName(footer, group.getValue(), columns))
                    .orElseGet(() -> byId(group.getValue(), columns)))
        .toList();
  }

  private static Read byName(Footer footer, List<Path> files, List<Column> columns) {
    StringJoiner list = new StringJoiner(", ");
    for (Column column : columns) {
      Field field = footer.fields.get(column.id());
      String value =
          field == null
              ? Values.literal(column.type(), column.defaultValue())
              : value(field, column);
      boolean typed = field != null && field.type.equals(DuckTypes.name(column.type()));
      boolean named = typed && field != null && field.name.equals(column.name());
      list.add(
          (typed ? value : DuckTypes.cast(value, column.type()))
              + (named ? "" : " AS " + Names.quote(column.name())));
    }
    return new Read(list.toString(), "read_parquet(" + paths(files) + OPTIONS);
  }

  private static String value(Field field, Column column) {
    String name = Names.quote(field.name);
    // This is how a table shows a column whose type Tarn lacks. DuckDB drops the call if no one
    // reads it.
    if (column.type().equals(DataType.JSON) && !field.type.matches("VARCHAR|JSON")) {
      return "error("
          + Values.quote(
              "Cannot read column "
                  + column.name()
                  + ", which another engine gave a type that Tarn lacks: select the other columns")
          + ")";
    }
    // A plain cast between the two would use the session's time zone.
    boolean zoneDiffers =
        column.type().equals(DataType.TIMESTAMPTZ)
            ? field.type.equals("TIMESTAMP")
            : column.type().equals(DataType.TIMESTAMP)
                && field.type.equals(DuckTypes.name(DataType.TIMESTAMPTZ));
    return zoneDiffers ? "timezone('UTC', " + name + ")" : name;
  }

  // For a file with a column that would hide the position: here fields are called c1, c2...
  private static Read byId(List<Path> files, List<Column> columns) {
    return new Read(
        columns.stream()
            .map(column -> "c" + column.id() + " AS " + Names.quote(column.name()))
            .collect(joining(", ")),
        "read_parquet("
            + paths(files)
            + columns.stream()
                .map(ParquetFiles::fieldSchema)
                .collect(joining(", ", ", schema = MAP {", "}"))
            + OPTIONS);
  }

  private static String fieldSchema(Column column) {
    return String.format(
        Locale.ROOT,
        "%1$d: {name: 'c%1$d', type: '%2$s', default_value: CAST(%3$s AS VARCHAR)}",
        column.id(),
        DuckTypes.name(column.type()),
        DuckTypes.constant(column.type(), column.defaultValue()));
  }

  // DuckDB reads every path as a glob.
  private static String paths(List<Path> files) {
    return files.stream()
        .map(file -> Values.quote(file.toAbsolutePath().toString().replaceAll("[*?\\[]", "[$0]")))
        .collect(joining(", ", "[", "]"));
  }
}
