package dev.tarn.engine.parse;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.Partitioning.HashLevel;
import dev.tarn.core.table.Partitioning.PartitionField;
import dev.tarn.core.table.Partitioning.Transform;
import dev.tarn.core.table.Storage;
import dev.tarn.engine.parse.SqlParser.BoundContext;
import dev.tarn.engine.parse.SqlParser.ClauseContext;
import dev.tarn.engine.parse.SqlParser.ColumnListContext;
import dev.tarn.engine.parse.SqlParser.ComparisonContext;
import dev.tarn.engine.parse.SqlParser.ExpressionContext;
import dev.tarn.engine.parse.SqlParser.HashLevelContext;
import dev.tarn.engine.parse.SqlParser.LevelContext;
import dev.tarn.engine.parse.SqlParser.NameContext;
import dev.tarn.engine.parse.SqlParser.PartitionFieldContext;
import dev.tarn.engine.parse.SqlParser.PrimaryKeyContext;
import dev.tarn.engine.parse.SqlParser.PropertiesContext;
import dev.tarn.engine.parse.SqlParser.PropertyContext;
import dev.tarn.engine.parse.SqlParser.RangeLevelContext;
import dev.tarn.engine.parse.SqlParser.RangePartitionContext;
import dev.tarn.engine.statement.Layout;
import dev.tarn.engine.statement.Layout.Limit;
import dev.tarn.engine.statement.Layout.Range;
import dev.tarn.engine.statement.Layout.RangeClause;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;

/** Gathers the key, partitioning, storage and property clauses, which may come in any order. */
final class LayoutBuilder {
  private final Tokens tokens;
  private final Set<String> seen = new HashSet<>();
  private final List<HashLevel> hashLevels = new ArrayList<>();
  private final List<PartitionField> fields = new ArrayList<>();
  private final Map<String, String> properties = new LinkedHashMap<>();
  private List<String> primaryKey = List.of();
  private @Nullable RangeClause range;
  private Storage storage = Storage.ICEBERG;

  LayoutBuilder(Tokens tokens) {
    this.tokens = tokens;
  }

  Layout build() {
    return new Layout(primaryKey, hashLevels, range, fields, storage, properties);
  }

  void add(ClauseContext clause) {
    if (clause.primaryKey() != null) {
      addKey(clause.primaryKey());
    } else if (!clause.level().isEmpty()) {
      clause.level().forEach(this::addLevel);
    } else if (clause.PARTITIONED() != null) {
      once("PARTITIONED BY", clause.start);
      clause.partitionField().forEach(field -> fields.add(field(field)));
    } else if (clause.SEQUENCE() != null) {
      once("SEQUENCE COLUMN", clause.start);
    } else if (clause.storage != null) {
      once("STORED AS", clause.start);
      storage = storage(clause.storage);
    } else if (clause.properties() != null) {
      once("TBLPROPERTIES or WITH", clause.start);
      properties.putAll(properties(clause.properties()));
    } else if (clause.comment != null) {
      properties.put("comment", Tokens.value(clause.comment));
    } else {
      throw StatementFault.unsupported(
          clause.start, "LOCATION", "leave it out, since all files live in the warehouse");
    }
  }

  void addKey(PrimaryKeyContext rule) {
    if (rule.NON() != null) {
      throw StatementFault.unsupported(
          rule.start, "A key that is not unique", "leave the key out, which makes a log table");
    }
    addKey(rule.start, columns(rule.columnList()));
  }

  void addKey(Token start, List<String> columns) {
    if (!primaryKey.isEmpty()) {
      throw new StatementFault(
          ErrorCode.INVALID_DEFINITION,
          start,
          "There can be only one primary key: list its columns together, as in PRIMARY KEY (a, b)");
    }
    primaryKey = columns;
  }

  List<String> columns(@Nullable ColumnListContext list) {
    if (list == null) {
      return List.of();
    }
    for (ExpressionContext item : list.expression()) {
      if (!item.start.equals(item.stop) || !Tokens.isName(item.start)) {
        throw new StatementFault(
            ErrorCode.SYNTAX_ERROR,
            item.start,
            "Expected a column name, but found the expression %s",
            tokens.sql(item));
      }
    }
    return list.expression().stream().map(Tokens::name).toList();
  }

  Range range(RangePartitionContext rule) {
    if (!rule.hashLevel().isEmpty()) {
      throw StatementFault.unsupported(
          rule.hashLevel(0).start, "Hashing for one range", "put the hash level before RANGE");
    }
    if (rule.only != null) {
      Limit value = new Limit(expressions(rule.only), true);
      return new Range(value, value);
    }
    Limit left = rule.left == null ? null : limit(rule.left, rule.leftSign);
    Limit right = rule.right == null ? null : limit(rule.right, rule.rightSign);
    List<Boolean> ascending =
        rule.comparison().stream().map(sign -> sign.getText().startsWith("<")).distinct().toList();
    if (ascending.size() > 1) {
      throw new StatementFault(
          ErrorCode.INVALID_DEFINITION,
          rule.start,
          "The signs of a range must point the same way, as in 1 <= VALUES < 10");
    }
    return ascending.contains(false) ? new Range(right, left) : new Range(left, right);
  }

  static Map<String, String> properties(@Nullable PropertiesContext rule) {
    Map<String, String> properties = new LinkedHashMap<>();
    for (PropertyContext property : rule == null ? List.<PropertyContext>of() : rule.property()) {
      String key =
          property.key != null
              ? Tokens.value(property.key)
              : property.name().stream().map(Tokens::name).collect(joining("."));
      if (properties.put(key, Tokens.value(property.settingValue())) != null) {
        throw new StatementFault(
            ErrorCode.INVALID_PROPERTY, property.start, "'%s' is given twice: keep one", key);
      }
    }
    return properties;
  }

  static long wholeNumber(TerminalNode number, long most) {
    String digits = number.getText().replace("_", "");
    if (!digits.matches("\\d+") || new BigInteger(digits).compareTo(BigInteger.valueOf(most)) > 0) {
      throw new StatementFault(
          ErrorCode.INVALID_DEFINITION,
          number.getSymbol(),
          "Expected a whole number up to %d, but found %s",
          most,
          number.getText());
    }
    return Long.parseLong(digits);
  }

  private void addLevel(LevelContext level) {
    HashLevelContext hash = level.hashLevel();
    if (hash != null) {
      hashLevels.add(new HashLevel(columns(hash.columnList()), count(hash.NUMBER())));
      return;
    }
    once("A RANGE level", level.start);
    RangeLevelContext rule = level.rangeLevel();
    List<Range> partitions =
        rule.OPEN() == null
            ? List.of(new Range(null, null))
            : rule.rangePartition().stream().map(this::range).toList();
    range = new RangeClause(columns(rule.columnList()), partitions);
  }

  private Limit limit(BoundContext bound, ComparisonContext sign) {
    return new Limit(expressions(bound), sign.getText().endsWith("="));
  }

  private List<String> expressions(BoundContext bound) {
    return bound.expression().isEmpty()
        ? List.of(tokens.sql(bound))
        : bound.expression().stream().map(tokens::sql).toList();
  }

  private PartitionField field(PartitionFieldContext rule) {
    String word = rule.transform == null ? "identity" : Names.fold(Tokens.name(rule.transform));
    Transform transform =
        switch (word) {
          case "identity" -> Transform.IDENTITY;
          case "year", "years" -> Transform.YEAR;
          case "month", "months" -> Transform.MONTH;
          case "day", "days" -> Transform.DAY;
          case "hour", "hours" -> Transform.HOUR;
          case "truncate" -> Transform.TRUNCATE;
          default -> null;
        };
    if (transform == null || (transform == Transform.TRUNCATE) != (rule.NUMBER() != null)) {
      throw new StatementFault(
          ErrorCode.INVALID_DEFINITION,
          rule.start,
          "Cannot partition by %s: use a column, year(c), month(c), day(c), hour(c) or"
              + " truncate(n, c). For buckets, set 'bucket.num' and 'bucket.key'",
          tokens.sql(rule));
    }
    return new PartitionField(
        transform, Tokens.name(rule.column), rule.NUMBER() == null ? 0 : count(rule.NUMBER()));
  }

  private static Storage storage(NameContext name) {
    return switch (Names.fold(Tokens.name(name))) {
      case "iceberg", "parquet" -> Storage.ICEBERG;
      case "kudu" -> Storage.KUDU;
      default ->
          throw StatementFault.unsupported(
              name.start, "STORED AS " + name.getText(), "use ICEBERG or KUDU");
    };
  }

  private static int count(TerminalNode number) {
    return (int) wholeNumber(number, Integer.MAX_VALUE);
  }

  private void once(String clause, Token start) {
    if (!seen.add(clause)) {
      throw new StatementFault(
          ErrorCode.INVALID_DEFINITION, start, "%s may be given only once", clause);
    }
  }
}
