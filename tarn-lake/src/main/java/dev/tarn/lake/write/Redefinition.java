package dev.tarn.lake.write;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Alteration;
import dev.tarn.core.table.Alterations;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Partitioning.RangePartition;
import dev.tarn.core.table.Ranges;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableOptions;
import dev.tarn.lake.commit.FileChanges;
import dev.tarn.lake.commit.SnapshotCommit;
import dev.tarn.lake.definition.MetadataBuilder;
import dev.tarn.lake.definition.TableShape;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.layout.RangeFinder;
import dev.tarn.lake.state.DataEntry;
import dev.tarn.lake.state.TableLoader;
import dev.tarn.lake.state.TableState;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.iceberg.PartitionSpec;
import org.jspecify.annotations.Nullable;

/** Commits an {@link Alteration}. A change to the columns or the rows is a new version. */
final class Redefinition {
  private final TableName name;
  private final TableState state;
  private final TableShape shape;
  private final FileChanges files;

  private Redefinition(TableState state) {
    this.name = state.head().name();
    this.state = state;
    this.shape = state.shape();
    this.files = new FileChanges(state.base().files());
  }

  /** Alters a table whose log is empty. */
  static void run(TableLoader loader, IndexKeeper keeper, TableState state, Alteration alteration) {
    new Redefinition(state).commit(loader, keeper, alteration);
  }

  private void commit(TableLoader loader, IndexKeeper keeper, Alteration alteration) {
    TableDefinition next = Alterations.apply(name, shape.definition(), alteration);
    if (next.equals(shape.definition())) {
      return;
    }
    alteration.addedColumns().forEach(add -> prepareAdd(next.schema().column(add.name())));
    if (alteration instanceof Alteration.DropColumn drop) {
      checkDrop(shape.column(drop.name()));
    } else if (alteration instanceof Alteration.DropRange drop) {
      dropRows(drop.range());
    }
    boolean sameRows = files.isEmpty();
    TableOptions options = TableOptions.of(next);
    if (options.formatVersion() != shape.options().formatVersion()) {
      state.dataFiles().forEach(files::rewriteDeletesOf);
    }
    SnapshotCommit commit =
        SnapshotCommit.after(loader, state, files)
            .withMetadata(MetadataBuilder.alter(name, state.head().metadata(), shape, next))
            .withDeleteMode(options.writeDeletes());
    TableState altered =
        sameRows && next.schema().equals(shape.definition().schema())
            ? commit.asRewriteOf(state.info())
            : commit.asVersion(state.version() + 1, "alter");
    if (sameRows && altered.shape().key().equals(shape.key())) {
      keeper.advance(state, altered);
    } else {
      keeper.discard();
    }
  }

  private void prepareAdd(Column column) {
    boolean readable =
        column.defaultValue() == null
            ? column.nullable()
            : MetadataBuilder.canStoreDefault(column, shape.options());
    if (readable) {
      return;
    }
    if (state.rowCount() == 0) {
      // Files that hold only deleted rows would lack the column too.
      state.dataFiles().forEach(files::remove);
    } else if (column.defaultValue() == null) {
      throw new TarnException(
          ErrorCode.INVALID_DEFINITION,
          "Cannot add %s to %s as NOT NULL: the stored rows would have no value. Give it a DEFAULT",
          column.name(),
          name);
    } else {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED,
          "Cannot add %s to %s with a default: %s, so other engines would read NULL in the stored rows."
              + " Add it without one and UPDATE the rows%s",
          column.name(),
          name,
          shape.options().formatVersion() < 3
              ? "format version 2 has no stored defaults"
              : "Iceberg stores no default of this kind",
          shape.options().formatVersion() < 3 ? ", or first set 'format-version' = '3'" : "");
    }
  }

  private void checkDrop(Column column) {
    for (PartitionSpec spec : state.head().metadata().specs()) {
      if (state.base().layout(spec.specId()).uses(column)) {
        throw new TarnException(
            ErrorCode.NOT_SUPPORTED,
            "Cannot drop %s.%s, by which the table was once bucketed or partitioned: rename it, or copy"
                + " the other columns to a new table",
            name,
            column.name());
      }
    }
  }

  private void dropRows(RangePartition range) {
    if (!shape.hasRangeBounds()) {
      state.dataFiles().forEach(files::remove);
      return;
    }
    Integer id =
        shape
            .rangeIds()
            .get(new Ranges(shape.rangeColumns(), shape.rangePartitions()).indexOf(range));
    List<DataEntry> mixed = new ArrayList<>();
    for (DataEntry entry : state.dataFiles()) {
      Integer held = state.base().layout(entry.partition().specId()).rangeId(entry.partition());
      if (held == null || !TableFolder.isOwn(entry.location())) {
        mixed.add(entry);
      } else if (held.equals(id)) {
        files.remove(entry);
      }
    }
    RangeFinder finder = new RangeFinder(shape);
    files.deleteWhere(
        state,
        mixed,
        finder.columns(),
        rows -> {
          IntFunction<@Nullable Object> ranges = finder.over(rows);
          return row -> id.equals(ranges.apply(row));
        });
  }
}
