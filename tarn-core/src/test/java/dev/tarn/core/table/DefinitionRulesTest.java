package dev.tarn.core.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Partitioning.Bound;
import dev.tarn.core.table.Partitioning.PartitionField;
import dev.tarn.core.table.Partitioning.RangeLevel;
import dev.tarn.core.table.Partitioning.RangePartition;
import dev.tarn.core.table.Partitioning.Transform;
import dev.tarn.core.type.DataType;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class DefinitionRulesTest {
  private static final TableName NAME = TableName.of("t");
  private static final List<Column> COLUMNS =
      List.of(
          Column.required(1, "Site", DataType.STRING),
          Column.required(2, "id", DataType.INT),
          Column.optional(3, "note", DataType.STRING));
  private static final TableSchema KEYED = new TableSchema(COLUMNS, List.of("site", "ID"));
  private static final TableSchema LOG = new TableSchema(COLUMNS, List.of());
  private static final Partitioning BY_SITE = fields(Transform.IDENTITY, "site");

  static Stream<Arguments> refusals() {
    Column site = Column.optional(4, "SITE", DataType.INT);
    Column offset = Column.optional(4, "_Offset", DataType.INT);
    return Stream.of(
        refusal(
            "duplicate column name SITE",
            new TableSchema(List.of(COLUMNS.get(0), site), List.of())),
        refusal("_Offset is reserved", new TableSchema(List.of(offset), List.of())),
        refusal("PRIMARY KEY names nope", new TableSchema(COLUMNS, List.of("nope"))),
        refusal("names id twice", new TableSchema(COLUMNS, List.of("id", "ID"))),
        Arguments.of(
            "key columns first",
            new TableDefinition(
                new TableSchema(COLUMNS, List.of("id")),
                Partitioning.NONE,
                Storage.KUDU,
                Map.of())),
        refusal("note, which is not in the primary key", KEYED, hash(2, "note")),
        refusal("there is no primary key", LOG, hash(2, "id")),
        refusal("at least 2 PARTITIONS", KEYED, hash(1, "id")),
        refusal("id is in more than one hash level", KEYED, hash(2, "id", "id")),
        refusal("use one or the other", KEYED, hash(2, "id"), "bucket.num", "3"),
        refusal("cannot take day() of id", KEYED, fields(Transform.DAY, "id")),
        refusal("a width of 1 or more", KEYED, fields(Transform.TRUNCATE, "id")),
        refusal("overlap", KEYED, ranges(range(0, true, 5, true), range(5, true, 9, false))),
        refusal("4 < VALUES < 5 is empty", KEYED, ranges(range(4, false, 5, false))),
        refusal("'Site', which is a partition column", KEYED, BY_SITE, "bucket.key", "site"),
        refusal("'note', which is not in the primary key", KEYED, BY_SITE, "bucket.key", "note"),
        refusal("'', which is not a column", LOG, BY_SITE, "bucket.key", "id,"),
        refusal("from 1 to 4096", LOG, BY_SITE, "bucket.num", "4097"),
        refusal("primary key always uses hash", KEYED, BY_SITE, Bucketing.ASSIGNER, "sticky"),
        refusal("'sticky' or 'round_robin'", LOG, BY_SITE, Bucketing.ASSIGNER, "random"),
        refusal("cannot be 'bucket'", KEYED, BY_SITE, "write.delete.granularity", "bucket"),
        refusal("use '2' or '3'", KEYED, BY_SITE, "format-version", "1"),
        refusal("is for log tables", KEYED, BY_SITE, "log.ttl", "7d"),
        refusal("such as '7d'", LOG, BY_SITE, "log.ttl", "7"),
        refusal("'true' or 'false'", LOG, BY_SITE, "maintenance.enabled", "no"),
        refusal("last row written", KEYED, BY_SITE, "table.merge-engine", "first_row"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("refusals")
  void refuses(String words, TableDefinition definition) {
    assertThatThrownBy(() -> DefinitionRules.check(NAME, definition))
        .isInstanceOf(TarnException.class)
        .hasMessageContaining(words);
  }

  @Test
  void bucketsByTheKeyLessItsPartitionColumns() {
    TableDefinition checked = DefinitionRules.check(NAME, definition(KEYED, BY_SITE));
    assertThat(checked.schema().primaryKey()).containsExactly("Site", "id");
    assertThat(TableOptions.of(checked).bucketing())
        .isEqualTo(new Bucketing(Bucketing.Policy.HASH, List.of("id"), 4));
  }

  @Test
  void aGranularitySelectsFormatTwoOnlyOnANewTable() {
    TableDefinition byFile =
        definition(KEYED, Partitioning.NONE, "write.delete.granularity", "File");
    assertThat(TableOptions.of(byFile).formatVersion()).isEqualTo(2);
    TableDefinition vectors = DefinitionRules.check(NAME, definition(KEYED, Partitioning.NONE));
    assertThatThrownBy(
            () ->
                Alterations.apply(NAME, vectors, new Alteration.SetProperties(byFile.properties())))
        .hasMessageContaining("only to format version 2");
  }

  @Test
  void aRangeIsKnownByItsValuesAndNotItsSpelling() {
    TableDefinition table =
        DefinitionRules.check(
            NAME, definition(KEYED, ranges(range(4, false, 9, true), range(0, true, 5, false))));
    TableDefinition dropped =
        Alterations.apply(NAME, table, new Alteration.DropRange(range(5, true, 10, false), false));
    assertThat(dropped.partitioning().range().partitions())
        .containsExactly(range(0, true, 5, false));
    assertThat(
            Alterations.apply(NAME, table, new Alteration.AddRange(range(0, true, 4, true), true)))
        .isEqualTo(table);
    assertThatThrownBy(
            () ->
                Alterations.apply(
                    NAME, table, new Alteration.DropRange(range(0, true, 3, true), false)))
        .hasMessageContaining("0 <= VALUES < 5; 4 < VALUES <= 9");
  }

  @Test
  void keysStayAndTypesOnlyWiden() {
    TableDefinition table = DefinitionRules.check(NAME, definition(KEYED, Partitioning.NONE));
    assertThatThrownBy(() -> Alterations.apply(NAME, table, new Alteration.DropColumn("ID")))
        .hasMessageContaining("part of the primary key");
    assertThatThrownBy(
            () ->
                Alterations.apply(NAME, table, new Alteration.WidenColumn("id", DataType.SMALLINT)))
        .hasMessageContaining("from INT to SMALLINT");
    assertThatThrownBy(
            () -> Alterations.apply(NAME, table, new Alteration.RenameColumn("id", "NOTE")))
        .hasMessageContaining("already exists");
  }

  private static Arguments refusal(String words, TableSchema schema) {
    return refusal(words, schema, Partitioning.NONE);
  }

  private static Arguments refusal(
      String words, TableSchema schema, Partitioning partitioning, String... property) {
    return Arguments.of(words, definition(schema, partitioning, property));
  }

  private static TableDefinition definition(
      TableSchema schema, Partitioning partitioning, String... property) {
    return new TableDefinition(
        schema,
        partitioning,
        Storage.ICEBERG,
        property.length == 0 ? Map.of() : Map.of(property[0], property[1]));
  }

  private static Partitioning hash(int partitions, String... levels) {
    return new Partitioning(
        Arrays.stream(levels)
            .map(column -> new Partitioning.HashLevel(List.of(column), partitions))
            .toList(),
        null,
        List.of());
  }

  private static Partitioning fields(Transform transform, String column) {
    return new Partitioning(List.of(), null, List.of(new PartitionField(transform, column, 0)));
  }

  private static Partitioning ranges(RangePartition... partitions) {
    return new Partitioning(
        List.of(), new RangeLevel(List.of("id"), List.of(partitions)), List.of());
  }

  private static RangePartition range(int lower, boolean withLower, int upper, boolean withUpper) {
    return new RangePartition(
        new Bound(List.of(lower), withLower), new Bound(List.of(upper), withUpper));
  }
}
