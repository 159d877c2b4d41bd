package dev.tarn.lake.upkeep;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.Operation;
import dev.tarn.core.scan.ScanPart.ParquetFile;
import dev.tarn.core.share.RowBlock;
import dev.tarn.core.share.RowSender;
import dev.tarn.core.share.Shares;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.task.Task;
import dev.tarn.core.task.TaskContext;
import dev.tarn.lake.commit.DataWriter;
import dev.tarn.lake.commit.NewFile;
import dev.tarn.lake.index.Address;
import dev.tarn.lake.rows.Rows;
import dev.tarn.lake.share.TableAddress;
import dev.tarn.lake.state.TableState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.iceberg.DataFile;

/** The tasks of a {@link ClusterCompaction}. */
final class RewriteTasks {
  private RewriteTasks() {}

  /** Merges files of one partition, just as local compaction does. */
  record Merge(TableAddress table, List<String> files) implements Task<List<DataFile>> {
    @Override
    public List<DataFile> run(TaskContext context) {
      TableState state = table.open(context).latest();
      DataWriter writer = new DataWriter(state.base());
      try {
        return described(Compaction.merge(state, liveRows(state, files), 0, writer, () -> false));
      } catch (RuntimeException e) {
        writer.discard();
        throw e;
      }
    }
  }

  /** Sends the rows of some files to their new partitions' shares, and counts them. */
  record Scatter(TableAddress table, List<String> files, int slices, int shares)
      implements Task<Long> {
    @Override
    public Long run(TaskContext context) {
      TableState state = table.open(context).latest();
      TableSchema schema = storedSchema(state);
      try (RowSender sender = new RowSender(context, schema, shares)) {
        state
            .head()
            .warehouse()
            .reader()
            .read(
                liveRows(state, files),
                schema.columns(),
                chunk -> send(state, chunk.rows(), context.index() % slices, sender));
        return sender.finish().rows();
      }
    }

    private void send(TableState state, Rows rows, int slice, RowSender sender) {
      int[] owners = new int[rows.size()];
      state
          .base()
          .layout()
          .divide(rows, rows.all())
          .forEach(
              (partition, members) -> {
                // The JDK fixes the hashes of these values, so every process gets the same.
                int owner =
                    Math.floorMod((long) partition.values().hashCode() * slices + slice, shares);
                Arrays.stream(members).forEach(row -> owners[row] = owner);
              });
      Operation[] inserts = new Operation[owners.length];
      Arrays.fill(inserts, Operation.INSERT);
      TableSchema schema = storedSchema(state);
      try (VectorSchemaRoot root = RowBlock.emptyRoot(schema)) {
        rows.copyTo(root, rows.all());
        sender.send(
            new ChangeBatch(schema, root.getFieldVectors(), inserts, Map.of()),
            new Shares.Routes(owners, inserts, Set.of()));
      }
    }
  }

  /** Writes the rows that a share receives. */
  record Gather(TableAddress table) implements Task<List<DataFile>> {
    @Override
    public List<DataFile> run(TaskContext context) {
      TableState state = table.open(context).latest();
      List<DataWriter> writers = new ArrayList<>();
      List<DataFile> written = new ArrayList<>();
      try {
        while (context.received().hasNext()) {
          DataWriter writer = new DataWriter(state.base());
          writers.add(writer);
          for (long count = 0;
              count < CompactionPolicy.MAX_ROWS && context.received().hasNext(); ) {
            Rows rows = take(state, context.received());
            writer.write(rows, rows.all(), row -> Address.NONE);
            count += rows.size();
          }
          written.addAll(described(writer.finish()));
        }
        return written;
      } catch (RuntimeException e) {
        writers.forEach(DataWriter::discard);
        throw e;
      }
    }

    private static Rows take(TableState state, Iterator<byte[]> blocks) {
      TableSchema schema = storedSchema(state);
      Rows rows = Rows.create(schema.columns());
      while (blocks.hasNext() && rows.bytes() <= state.head().warehouse().tuning().spillBytes()) {
        try (RowBlock block = RowBlock.read(blocks.next(), schema)) {
          rows.addAll(block.batch().vectors());
        }
      }
      return rows;
    }
  }

  private static TableSchema storedSchema(TableState state) {
    return new TableSchema(state.shape().stored(), List.of());
  }

  private static List<ParquetFile> liveRows(TableState state, List<String> locations) {
    return locations.stream()
        .map(location -> requireNonNull(state.base().files().data().get(location)))
        .map(file -> file.without(state.deleted(file)))
        .toList();
  }

  private static List<DataFile> described(List<NewFile> files) {
    return files.stream().map(file -> file.entry().file()).toList();
  }
}
