package dev.tarn.lake.upkeep;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.task.Cluster;
import dev.tarn.lake.commit.FileChanges;
import dev.tarn.lake.share.TableAddress;
import dev.tarn.lake.state.DataEntry;
import dev.tarn.lake.state.TableState;
import dev.tarn.lake.upkeep.CompactionPolicy.Candidate;
import dev.tarn.lake.upkeep.CompactionPolicy.Survey;
import dev.tarn.lake.write.ShareFiles;
import dev.tarn.lake.write.TableEditor;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;

/** {@code OPTIMIZE} as one job on a cluster, and one commit. The caller holds the table. */
final class ClusterCompaction {
  private final TableEditor editor;
  private final Cluster cluster;
  private final TableState state;
  private final TableAddress table;

  ClusterCompaction(TableEditor editor, Cluster cluster) {
    this.editor = editor;
    this.cluster = cluster;
    this.state = editor.checkpoint();
    this.table = TableAddress.of(state);
  }

  void run() {
    Survey survey = Survey.of(state);
    if (!survey.misplaced().isEmpty()) {
      // The small files go along, or a second job would have to merge them with the new ones.
      Stream<Candidate> improvable =
          survey.partitions().stream()
              .flatMap(List::stream)
              .filter(file -> file.load() < 0.5 || file.rows() < file.entry().rows());
      List<Candidate> inputs = Stream.concat(survey.misplaced().stream(), improvable).toList();
      commit(inputs, rebucket(inputs));
      return;
    }
    List<List<Candidate>> groups = CompactionPolicy.FULL.merges(survey);
    if (!groups.isEmpty()) {
      commit(
          groups.stream().flatMap(List::stream).toList(),
          cluster.run(
              "Compacting " + table.name(),
              groups.stream()
                  .map(group -> new RewriteTasks.Merge(table, locations(group)))
                  .toList()));
    }
  }

  /** Each partition goes to as many shares as it will have files. */
  private List<List<DataFile>> rebucket(List<Candidate> inputs) {
    long partitions =
        state.base().layout().bucketCount()
            * inputs.stream()
                .map(file -> file.entry().partition())
                .map(partition -> state.base().layout(partition.specId()).describe(partition))
                .distinct()
                .count();
    double load = inputs.stream().mapToDouble(Candidate::load).sum();
    int slices = (int) (load / partitions) + 1;
    int shares = (int) Math.min(partitions * slices, Math.max(cluster.slots(), 2 * (long) load));
    List<RewriteTasks.Scatter> senders =
        CompactionPolicy.pack(inputs).stream()
            .map(group -> new RewriteTasks.Scatter(table, locations(group), slices, shares))
            .toList();
    try (Cluster.Shuffle<Long> rows =
        cluster.shuffle("Reading " + table.name() + " to rebucket it", senders, shares)) {
      return rows.receive("Rebucketing " + table.name(), new RewriteTasks.Gather(table));
    }
  }

  private void commit(List<Candidate> inputs, List<List<DataFile>> written) {
    List<DataEntry> outputs =
        ShareFiles.entries(state, written.stream().flatMap(List::stream).toList());
    TableState latest;
    try {
      checkRows(inputs, outputs);
      latest = editor.checkpoint();
      if (!latest.hasSameRows(state)) {
        throw editor.loader().conflict();
      }
    } catch (RuntimeException e) {
      outputs.forEach(DataEntry::discard);
      throw e;
    }
    FileChanges files = new FileChanges(latest.base().files());
    inputs.forEach(input -> files.remove(input.entry()));
    outputs.forEach(files::add);
    editor.forgetIndex();
    editor.commitRewrite(
        latest, files, latest.shape().options().maintenanceDeletes(), List.of(), List.of());
  }

  private void checkRows(List<Candidate> inputs, List<DataEntry> outputs) {
    long read = inputs.stream().mapToLong(Candidate::rows).sum();
    long written = outputs.stream().mapToLong(DataEntry::rows).sum();
    if (read != written) {
      throw new TarnException(
          ErrorCode.SPARK_FAILED,
          "The cluster wrote %,d of %,d rows of %s, so nothing was changed: try again",
          written,
          read,
          table.name());
    }
  }

  private static List<String> locations(List<Candidate> files) {
    return files.stream().map(file -> file.entry().location()).toList();
  }
}
