package dev.tarn.lake.upkeep;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.scan.ScanPart.ParquetFile;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Names;
import dev.tarn.lake.commit.DataWriter;
import dev.tarn.lake.commit.FileChanges;
import dev.tarn.lake.commit.NewFile;
import dev.tarn.lake.index.Address;
import dev.tarn.lake.parquet.DataFileReader;
import dev.tarn.lake.rows.Rows;
import dev.tarn.lake.rows.ScanReader;
import dev.tarn.lake.state.DataEntry;
import dev.tarn.lake.state.TableState;
import dev.tarn.lake.state.Warehouse;
import dev.tarn.lake.write.TableEditor;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Rewrites data files while the table goes on changing. The rows that are deleted in the meantime
 * are deleted from the new files in the same commit that adds them.
 */
final class Compaction implements Step {
  private final TableEditor editor;
  private final TableState planned;
  private final List<DataEntry> inputs;
  private final List<RoaringBitmap> deletedThen;
  private final List<DataWriter> writers = new ArrayList<>();
  private final List<NewFile> outputs = new ArrayList<>();

  private Compaction(TableEditor editor, TableState planned, List<DataEntry> inputs) {
    this.editor = editor;
    this.planned = planned;
    this.inputs = inputs;
    this.deletedThen = inputs.stream().map(planned.head()::deleted).toList();
  }

  /** Writes the new files. The caller holds a lease on the state, and need not hold the table. */
  static Compaction prepare(
      TableEditor editor,
      TableState state,
      List<List<CompactionPolicy.Candidate>> groups,
      BooleanSupplier cancelled) {
    Compaction compaction =
        new Compaction(
            editor,
            state,
            groups.stream().flatMap(List::stream).map(CompactionPolicy.Candidate::entry).toList());
    try {
      int first = 0;
      for (List<CompactionPolicy.Candidate> group : groups) {
        compaction.rewrite(first, first + group.size(), cancelled);
        first += group.size();
      }
      return compaction;
    } catch (RuntimeException e) {
      compaction.discard();
      throw e;
    }
  }

  private void rewrite(int first, int end, BooleanSupplier cancelled) {
    DataWriter writer = new DataWriter(planned.base());
    writers.add(writer);
    List<ParquetFile> files = new ArrayList<>();
    for (int i = first; i < end; i++) {
      DataEntry input = inputs.get(i);
      boolean copied =
          deletedThen.get(i).isEmpty() && !cancelled.getAsBoolean() && writer.copy(input, i);
      files.add(copied ? input.only(new RoaringBitmap()) : input.without(deletedThen.get(i)));
    }
    outputs.addAll(merge(planned, files, first, writer, cancelled));
  }

  /** Writes the rows of some files anew. In their origins, the files count from {@code first}. */
  static List<NewFile> merge(
      TableState state,
      List<ParquetFile> files,
      int first,
      DataWriter writer,
      BooleanSupplier cancelled) {
    Warehouse warehouse = state.head().warehouse();
    List<Column> cluster = DataWriter.clusterColumns(state.shape());
    Predicate<Rows> isFull =
        rows -> cancelled.getAsBoolean() || rows.bytes() > warehouse.tuning().spillBytes() / 2;
    Consumer<ScanReader.Chunk> write =
        chunk -> {
          if (cancelled.getAsBoolean()) {
            throw new CancellationException();
          }
          writer.write(
              chunk.rows(),
              chunk.rows().all(),
              row -> Address.of(first + chunk.part(row), chunk.position(row)));
        };
    List<Column> columns = state.shape().stored();
    if (cluster.isEmpty()) {
      new DataFileReader(warehouse.reader(), state.shape().schema(), columns)
          .read(files, isFull, write);
    } else {
      String order =
          cluster.stream().map(c -> Names.quote(c.name())).collect(joining(", ", "ORDER BY ", ""));
      warehouse.reader().read(files, columns, order, isFull, write);
    }
    return writer.finish();
  }

  @Override
  public void commit() {
    TableState state = editor.checkpoint();
    FileChanges files = new FileChanges(state.base().files());
    List<@Nullable RoaringBitmap> deletedSince = new ArrayList<>();
    for (int i = 0; i < inputs.size(); i++) {
      DataEntry input = state.base().files().data().get(inputs.get(i).location());
      // Another engine's rollback can even bring rows back.
      if (input == null || !state.deleted(input).contains(deletedThen.get(i))) {
        discard();
        return;
      }
      RoaringBitmap since = RoaringBitmap.andNot(state.deleted(input), deletedThen.get(i));
      deletedSince.add(since.isEmpty() ? null : since);
      files.remove(input);
    }

    if (!state.shape().stored().equals(planned.shape().stored())
        || !state.shape().rangeIds().equals(planned.shape().rangeIds())
        || !outputs.stream().map(NewFile::entry).allMatch(DataEntry::isIntact)) {
      discard();
      return;
    }
    for (NewFile output : outputs) {
      files.add(output.entry());
      files.delete(output.entry().location(), output.positionsOf(deletedSince::get));
    }
    editor.commitRewrite(
        state, files, state.shape().options().maintenanceDeletes(), inputs, outputs);
  }

  @Override
  public void discard() {
    writers.forEach(DataWriter::discard);
  }
}
