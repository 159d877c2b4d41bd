package dev.tarn.core.table;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.FormatMethod;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Partitioning.HashLevel;
import dev.tarn.core.table.Partitioning.PartitionField;
import dev.tarn.core.table.Partitioning.RangeLevel;
import dev.tarn.core.table.Partitioning.RangePartition;
import dev.tarn.core.table.Partitioning.Transform;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.DataType.Kind;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rules that every store holds a table's definition to. */
public final class DefinitionRules {
  /** Columns whose names start so belong to a table's layout. */
  public static final String LAYOUT_PREFIX = "_tarn_layout";

  private static final int KUDU_MAX_COLUMNS = 300;
  private static final int KUDU_MAX_NAME = 256;

  private final TableName table;
  private final TableSchema schema;

  private DefinitionRules(TableName table, TableSchema schema) {
    this.table = table;
    this.schema = schema;
  }

  /**
   * Checks a definition, and returns it with every column named as its declaration spells it. A
   * level of {@code PARTITION BY} that names no columns gets the primary key's.
   */
  public static TableDefinition check(TableName table, TableDefinition definition) {
    DefinitionRules given = new DefinitionRules(table, definition.schema());
    given.checkColumns();
    TableSchema schema =
        new TableSchema(
            definition.schema().columns(),
            given.resolve("PRIMARY KEY", definition.schema().primaryKey()));
    DefinitionRules rules = new DefinitionRules(table, schema);
    // A view's keys are its groups, which the store itself brings into a form that Kudu takes.
    if (definition.storage() == Storage.KUDU && !Derivation.isDerived(definition)) {
      rules.checkKudu();
    }
    Partitioning partitioning = definition.partitioning();
    TableDefinition checked =
        new TableDefinition(
            schema,
            new Partitioning(
                rules.hashLevels(partitioning.hashLevels()),
                rules.rangeLevel(partitioning.range()),
                rules.fields(partitioning.fields())),
            definition.storage(),
            definition.properties());
    TableOptions.of(checked);
    return checked;
  }

  private void checkColumns() {
    if (schema.columns().isEmpty()) {
      throw invalid("it has no columns, and needs at least one");
    }
    Set<String> seen = new HashSet<>();
    for (Column column : schema.columns()) {
      String name = Names.fold(column.name());
      if (name.isEmpty()) {
        throw invalid("a column's name is empty. Give it one");
      }
      if (!seen.add(name)) {
        throw invalid(
            "duplicate column name %s (names ignore case). Rename one of the two", column.name());
      }
      if (name.startsWith(LAYOUT_PREFIX)
          || (!schema.hasPrimaryKey() && LogColumns.NAMES.contains(name))) {
        throw invalid(
            "the name %s is reserved for a system column. Choose another name", column.name());
      }
    }
  }

  private void checkKudu() {
    if (!schema.hasPrimaryKey()) {
      throw invalid("STORED AS KUDU needs a primary key. Add one");
    }
    if (schema.columns().size() > KUDU_MAX_COLUMNS) {
      throw invalid(
          "it has %d columns, and Kudu allows %d", schema.columns().size(), KUDU_MAX_COLUMNS);
    }
    for (int i = 0; i < schema.primaryKey().size(); i++) {
      if (schema.indexOf(schema.primaryKey().get(i)) != i) {
        throw invalid(
            "Kudu needs the primary key columns first, in the key's order. Start with %s",
            String.join(", ", schema.primaryKey()));
      }
      Column column = schema.columns().get(i);
      Kind kind = column.type().kind();
      if (kind == Kind.BOOLEAN || kind == Kind.LIST || column.type().isFloatingPoint()) {
        throw invalid(
            "Kudu does not allow %s %s in a primary key. Use another type or column",
            column.name(), column.type());
      }
    }
    for (Column column : schema.columns()) {
      if (column.name().length() > KUDU_MAX_NAME) {
        throw invalid(
            "the name %s is longer than the %d characters that Kudu allows",
            column.name(), KUDU_MAX_NAME);
      }
    }
  }

  private List<HashLevel> hashLevels(List<HashLevel> levels) {
    Set<String> hashed = new HashSet<>();
    List<HashLevel> checked = new ArrayList<>();
    long buckets = 1;
    for (HashLevel level : levels) {
      List<String> columns = keyColumns("PARTITION BY HASH", level.columns());
      if (level.partitions() < 2) {
        throw invalid("a hash level needs at least 2 PARTITIONS, not %d", level.partitions());
      }
      buckets *= level.partitions();
      if (buckets > Bucketing.MAX_BUCKETS) {
        throw invalid(
            "its hash levels make %d partitions or more. Use at most %d",
            buckets, Bucketing.MAX_BUCKETS);
      }
      for (String column : columns) {
        if (!hashed.add(column)) {
          throw invalid("%s is in more than one hash level. Hash each column once", column);
        }
      }
      checked.add(new HashLevel(columns, level.partitions()));
    }
    return checked;
  }

  private @Nullable RangeLevel rangeLevel(@Nullable RangeLevel level) {
    if (level == null) {
      return null;
    }
    List<String> names = keyColumns("PARTITION BY RANGE", level.columns());
    List<Column> columns = names.stream().map(schema::column).toList();
    if (!level.partitions().equals(List.of(RangePartition.UNBOUNDED))) {
      columns.forEach(this::checkOrdered);
    }
    Ranges ranges = new Ranges(columns, level.partitions());
    return new RangeLevel(names, ranges.ascending().stream().map(level.partitions()::get).toList());
  }

  private List<PartitionField> fields(List<PartitionField> fields) {
    List<PartitionField> checked = new ArrayList<>();
    for (PartitionField field : fields) {
      Column column = column("PARTITIONED BY", field.column());
      checkOrdered(column);
      String function = field.transform().name().toLowerCase(Locale.ROOT);
      if (!applies(field.transform(), column.type())) {
        throw invalid(
            "PARTITIONED BY cannot take %s() of %s, which is %s. Use another column or function",
            function, column.name(), column.type());
      }
      boolean truncates = field.transform() == Transform.TRUNCATE;
      if (truncates && field.width() < 1) {
        throw invalid("truncate() needs a width of 1 or more, not %d", field.width());
      }
      PartitionField resolved =
          new PartitionField(field.transform(), column.name(), truncates ? field.width() : 0);
      if (checked.contains(resolved)) {
        throw invalid("PARTITIONED BY has the same term on %s twice. Remove one", column.name());
      }
      checked.add(resolved);
    }
    return checked;
  }

  private static boolean applies(Transform transform, DataType type) {
    return switch (transform) {
      case IDENTITY -> true;
      case YEAR, MONTH, DAY -> type.isTimestamp() || type.kind() == Kind.DATE;
      case HOUR -> type.isTimestamp();
      case TRUNCATE ->
          type.isWholeNumber()
              || EnumSet.of(Kind.DECIMAL, Kind.STRING, Kind.BINARY).contains(type.kind());
    };
  }

  private void checkOrdered(Column column) {
    if (column.type().kind() == Kind.LIST) {
      throw invalid(
          "%s is a list, which cannot bound a partition. Use another column", column.name());
    }
  }

  private List<String> keyColumns(String clause, List<String> names) {
    if (!schema.hasPrimaryKey()) {
      throw invalid(
          "%s takes primary key columns, and there is no primary key. Add one, or use PARTITIONED"
              + " BY and 'bucket.key'",
          clause);
    }
    List<String> columns = names.isEmpty() ? schema.primaryKey() : resolve(clause, names);
    for (String column : columns) {
      if (!schema.primaryKey().contains(column)) {
        throw invalid(
            "%s names %s, which is not in the primary key (%s). Add it to the key, or use"
                + " PARTITIONED BY",
            clause, column, String.join(", ", schema.primaryKey()));
      }
    }
    return columns;
  }

  private List<String> resolve(String clause, List<String> names) {
    List<String> resolved = new ArrayList<>();
    for (String name : names) {
      String column = column(clause, name).name();
      if (resolved.contains(column)) {
        throw invalid("%s names %s twice. Name it once", clause, column);
      }
      resolved.add(column);
    }
    return List.copyOf(resolved);
  }

  private Column column(String clause, String name) {
    return schema
        .find(name)
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.COLUMN_NOT_FOUND,
                    "%s names %s, which is not a column of %s: the columns are %s",
                    clause,
                    name,
                    table,
                    schema.columns().stream().map(Column::name).collect(joining(", "))));
  }

  @FormatMethod
  private TarnException invalid(String reason, Object... arguments) {
    return new TarnException(
        ErrorCode.INVALID_DEFINITION,
        "Cannot define %s: %s",
        table,
        String.format(Locale.ROOT, reason, arguments));
  }
}
