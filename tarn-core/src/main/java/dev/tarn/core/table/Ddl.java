package dev.tarn.core.table;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.table.Partitioning.Bound;
import dev.tarn.core.table.Partitioning.HashLevel;
import dev.tarn.core.table.Partitioning.PartitionField;
import dev.tarn.core.table.Partitioning.RangeLevel;
import dev.tarn.core.table.Partitioning.RangePartition;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Definitions as the text that would create them again. */
public final class Ddl {
  private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");
  private static final Set<String> RESERVED =
      Set.of(
          "as",
          "constraint",
          "default",
          "distinct",
          "from",
          "not",
          "null",
          "partition",
          "primary",
          "returning",
          "table",
          "unique",
          "using",
          "where",
          "with");

  private Ddl() {}

  public static String createTable(TableName name, TableDefinition definition) {
    TableSchema schema = definition.schema();
    List<String> elements = new ArrayList<>(schema.columns().stream().map(Ddl::column).toList());
    if (schema.hasPrimaryKey()) {
      elements.add("PRIMARY KEY " + names(schema.primaryKey()));
    }
    List<String> lines = new ArrayList<>();
    lines.add("CREATE TABLE " + name(name) + " (\n  " + String.join(",\n  ", elements) + "\n)");
    lines.addAll(partitioning(schema, definition.partitioning()));
    lines.add("STORED AS " + definition.storage());
    if (!definition.properties().isEmpty()) {
      lines.add(properties(definition.properties()));
    }
    return String.join("\n", lines);
  }

  /** A name, in quotes only if Tarn's statements need them. */
  public static String name(String name) {
    return PLAIN_NAME.matcher(name).matches() && !RESERVED.contains(Names.fold(name))
        ? name
        : Names.quote(name);
  }

  public static String name(TableName name) {
    return (name.schema().equals(TableName.DEFAULT_SCHEMA) ? "" : name(name.schema()) + ".")
        + name(name.name());
  }

  /** A list of names in parentheses. */
  public static String names(List<String> names) {
    return names.stream().map(Ddl::name).collect(joining(", ", "(", ")"));
  }

  public static String hash(HashLevel level) {
    return "HASH " + names(level.columns()) + " PARTITIONS " + level.partitions();
  }

  public static String properties(Map<String, String> properties) {
    return properties.entrySet().stream()
        .map(entry -> Values.quote(entry.getKey()) + " = " + Values.quote(entry.getValue()))
        .collect(joining(", ", "TBLPROPERTIES (", ")"));
  }

  /** The bounds of a range on columns of the given types, as in {@code 1 <= VALUES < 10}. */
  public static String range(List<DataType> types, RangePartition range) {
    Bound lower = range.lower();
    Bound upper = range.upper();
    if (lower != null && lower.inclusive() && lower.equals(upper)) {
      return "VALUE = " + bound(types, lower);
    }
    return (lower == null ? "" : bound(types, lower) + sign(lower))
        + "VALUES"
        + (upper == null ? "" : sign(upper) + bound(types, upper));
  }

  private static String column(Column column) {
    Object value = column.defaultValue();
    return name(column.name())
        + " "
        + column.type()
        + (column.nullable() ? "" : " NOT NULL")
        + (value == null ? "" : " DEFAULT " + Values.literal(column.type(), value));
  }

  private static List<String> partitioning(TableSchema schema, Partitioning partitioning) {
    List<String> levels =
        new ArrayList<>(partitioning.hashLevels().stream().map(Ddl::hash).toList());
    if (partitioning.range() != null) {
      levels.add(rangeLevel(schema, partitioning.range()));
    }
    List<String> clauses = new ArrayList<>();
    if (!levels.isEmpty()) {
      clauses.add("PARTITION BY " + String.join(", ", levels));
    }
    if (!partitioning.fields().isEmpty()) {
      clauses.add(
          partitioning.fields().stream()
              .map(Ddl::field)
              .collect(joining(", ", "PARTITIONED BY (", ")")));
    }
    return clauses;
  }

  private static String rangeLevel(TableSchema schema, RangeLevel level) {
    String head = "RANGE " + names(level.columns());
    if (level.partitions().equals(List.of(RangePartition.UNBOUNDED))) {
      return head;
    }
    List<DataType> types = level.columns().stream().map(c -> schema.column(c).type()).toList();
    return level.partitions().stream()
        .map(range -> "\n  PARTITION " + range(types, range))
        .collect(joining(",", head + " (", "\n)"));
  }

  private static String field(PartitionField field) {
    String column = name(field.column());
    return switch (field.transform()) {
      case IDENTITY -> column;
      case TRUNCATE -> "truncate(" + field.width() + ", " + column + ")";
      case YEAR, MONTH, DAY, HOUR -> Names.fold(field.transform().name()) + "(" + column + ")";
    };
  }

  private static String sign(Bound bound) {
    return bound.inclusive() ? " <= " : " < ";
  }

  private static String bound(List<DataType> types, Bound bound) {
    String values =
        IntStream.range(0, types.size())
            .mapToObj(i -> Values.literal(types.get(i), bound.values().get(i)))
            .collect(joining(", "));
    return types.size() == 1 ? values : "(" + values + ")";
  }
}
