package dev.tarn.lake;

import static dev.tarn.lake.TestWarehouse.assertSameRows;
import static dev.tarn.lake.TestWarehouse.define;
import static dev.tarn.lake.TestWarehouse.numbered;
import static dev.tarn.lake.TestWarehouse.read;
import static dev.tarn.lake.TestWarehouse.row;
import static dev.tarn.lake.TestWarehouse.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.core.change.Operation;
import dev.tarn.core.scan.Filter;
import dev.tarn.core.scan.Filter.Comparison;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.StoredFile;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Partitioning;
import dev.tarn.core.table.Partitioning.Bound;
import dev.tarn.core.table.Partitioning.HashLevel;
import dev.tarn.core.table.Partitioning.RangeLevel;
import dev.tarn.core.table.Partitioning.RangePartition;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Values;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.util.BucketUtil;
import org.junit.jupiter.api.Test;

class PruningTest extends StoreTest {
  @Test
  void oneColumnBucketsAreIcebergs() {
    warehouse.create("id DECIMAL(9,2) key; v INT", "bucket.num", "16");
    warehouse.commit(Operation.INSERT, new BigDecimal("14.20"), 1);
    warehouse.checkpoint();
    // The hash that Iceberg's specification gives for 14.20.
    assertThat(dataFiles())
        .map(StoredFile::bucket)
        .containsExactly((-500754589 & Integer.MAX_VALUE) % 16);
  }

  @Test
  void icebergFindsEachRowThroughItsOwnPruning() {
    Partitioning nested =
        new Partitioning(
            List.of(new HashLevel(List.of("id"), 3), new HashLevel(List.of("name"), 2)),
            null,
            List.of());
    warehouse.create(define("id INT key; name STRING key", nested));
    List<List<Object>> rows = IntStream.range(-6, 6).mapToObj(id -> row(id, "é" + id)).toList();
    warehouse.commit(Operation.INSERT, rows);
    warehouse.checkpoint();
    try (OtherEngine iceberg = new OtherEngine(warehouse)) {
      for (List<Object> row : rows) {
        assertThat(
                iceberg.rows(
                    Expressions.and(
                        Expressions.equal("id", row.get(0)),
                        Expressions.equal("name", row.get(1)))))
            .containsExactly(row);
      }
    }
  }

  @Test
  void hiddenBucketsKeepTheirHash() {
    warehouse.create("a INT key; b STRING key", "bucket.num", "4096");
    warehouse.commit(Operation.INSERT, 34, "iceberg");
    warehouse.checkpoint();
    // Stored files depend on this: the two hashes from Iceberg's specification, combined.
    int hash = BucketUtil.hash(2017239379L * 1_000_003 + 1210000089);
    assertThat(dataFiles())
        .map(StoredFile::bucket)
        .containsExactly((hash & Integer.MAX_VALUE) % 4096);
  }

  @Test
  void everyLevelPrunes() {
    Bound middle = new Bound(List.of(5, 0), true);
    RangeLevel range =
        new RangeLevel(
            List.of("y", "m"),
            List.of(
                new RangePartition(null, new Bound(middle.values(), false)),
                new RangePartition(middle, null)));
    List<HashLevel> hashes =
        List.of(new HashLevel(List.of("a"), 4), new HashLevel(List.of("y", "m"), 2));
    warehouse.create(
        define("a INT key; y INT key; m INT key", new Partitioning(hashes, range, List.of())));
    warehouse.commit(
        Operation.INSERT,
        IntStream.range(0, 4000).mapToObj(i -> row(i / 100, i / 10 % 10, i % 10)).toList());
    warehouse.reopen();

    assertThat(files(Filter.ALL)).isEqualTo(16);
    assertThat(files(is("a", Comparison.EQUAL, 20))).isEqualTo(4);
    assertThat(files(new Filter.In(column("a"), List.of(20, 20, 999)))).isBetween(4L, 8L);
    assertThat(files(is("y", Comparison.GREATER_OR_EQUAL, 5))).isEqualTo(8);
    assertThat(
            files(
                new Filter.And(
                    List.of(is("y", Comparison.EQUAL, 2), is("m", Comparison.EQUAL, 3)))))
        .isEqualTo(4);
    assertThat(
            files(
                new Filter.Or(
                    List.of(is("a", Comparison.EQUAL, 20), is("m", Comparison.EQUAL, 5)))))
        .isEqualTo(16);
    assertThat(files(new Filter.IsNull(column("m")))).isZero();
    assertThat(files(Filter.NONE)).isZero();
  }

  @Test
  void statisticsRankNaNLastAndZerosTogether() {
    warehouse.create("id INT key; x DOUBLE", "bucket.num", "1");
    List<Double> values = Arrays.asList(null, Double.NEGATIVE_INFINITY, -0.0, 0.0, 1.0, Double.NaN);
    for (int i = 0; i < values.size(); i++) {
      warehouse.commit(
          Operation.INSERT,
          List.of(row(2 * i, values.get(i)), row(2 * i + 1, values.get((i + 2) % 6))));
      warehouse.checkpoint();
    }
    List<List<Object>> all = warehouse.rows();
    for (Comparison comparison : Comparison.values()) {
      for (Double value : values.subList(1, values.size())) {
        List<List<Object>> matching =
            all.stream()
                .filter(
                    row ->
                        row.get(1) != null
                            && holds(
                                comparison, Values.compare(DataType.DOUBLE, row.get(1), value)))
                .toList();
        assertThat(scan(is("x", comparison, value)))
            .as("%s %s", comparison, value)
            .containsAll(matching);
      }
    }
    assertThat(files(is("x", Comparison.GREATER, 1.0))).isEqualTo(2);
    assertThat(files(is("x", Comparison.LESS, 0.0))).isBetween(2L, 3L);
  }

  @Test
  void aWriterAnswersKeyLookupsFromItsIndex() {
    warehouse.create("id INT key; v INT");
    warehouse.commit(Operation.INSERT, numbered(0, 500, 1));
    warehouse.commit(Operation.UPDATE, 7, 2);
    Filter keys = new Filter.In(column("id"), List.of(7, 8, 999));
    assertSameRows(scan(keys), List.of(row(7, 2), row(8, 1)));

    try (TableVersion before = warehouse.table().current();
        TableWriter writer = warehouse.table().writer()) {
      write(writer, Operation.DELETE, List.of(row(8)));
      assertThat(scan(keys)).contains(row(8, 1));
      writer.commit(Commit.of("test"));
      assertThat(scan(keys)).containsExactly(row(7, 2));
      assertThat(read(before.scan(keys), before.definition().schema().columns()))
          .contains(row(8, 1));
    }
  }

  private static boolean holds(Comparison comparison, int order) {
    return switch (comparison) {
      case EQUAL -> order == 0;
      case NOT_EQUAL -> order != 0;
      case LESS -> order < 0;
      case LESS_OR_EQUAL -> order <= 0;
      case GREATER -> order > 0;
      case GREATER_OR_EQUAL -> order >= 0;
    };
  }

  private Column column(String name) {
    return warehouse.table().definition().schema().column(name);
  }

  private Filter is(String column, Comparison comparison, Object value) {
    return new Filter.Compare(column(column), comparison, value);
  }

  private long files(Filter filter) {
    try (TableVersion version = warehouse.table().current()) {
      return version.scan(filter).fileCount();
    }
  }

  private List<List<Object>> scan(Filter filter) {
    try (TableVersion version = warehouse.table().current()) {
      return read(version.scan(filter), version.definition().schema().columns());
    }
  }
}
