package dev.tarn.ingest.bulk;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.share.RowBlock;
import dev.tarn.core.share.SharedWriter;
import dev.tarn.core.share.Shares;
import dev.tarn.core.share.Tally;
import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.core.task.Cluster;
import dev.tarn.ingest.destination.Failure;
import dev.tarn.ingest.source.FilePart;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Loads splits on a cluster. Tasks decode them and send each change to the share that owns its key,
 * where it is applied in the order of the input. Nothing is committed.
 */
public final class ClusterLoad {
  // For sizing the shares, before anything has been read.
  private static final long BYTES_PER_RECORD = 100;

  private final SharedWriter writer;
  private final List<FilePart> splits;
  private final Decoding decoding;

  private ClusterLoad(SharedWriter writer, List<FilePart> splits, Decoding decoding) {
    this.writer = writer;
    this.splits = splits;
    this.decoding = decoding;
  }

  /** Writes nothing if a report has no position. */
  public static Outcome run(
      SharedWriter writer,
      List<FilePart> splits,
      Decoding decoding,
      Consumer<List<Failure>> errors) {
    long bytes =
        splits.stream()
            .filter(part -> part.end() == Long.MAX_VALUE)
            .mapToLong(FilePart::size)
            .sum();
    return new ClusterLoad(writer, splits, decoding)
        .load(writer.shares(bytes / BYTES_PER_RECORD), Set.of(), errors);
  }

  private Outcome load(Shares shares, Set<Long> linked, Consumer<List<Failure>> errors) {
    Set<Long> moved = new HashSet<>();
    try (Cluster.Shuffle<LoadTasks.Decoded> changes =
        writer
            .cluster()
            .shuffle(
                "Decoding for " + writer.table(),
                splits.stream()
                    .map(split -> new LoadTasks.Decode(shares, decoding, split))
                    .toList(),
                shares.count())) {
      List<LoadTasks.Decoded> decoded = changes.results();
      if (decoded.stream().anyMatch(each -> each.report().position() == null)) {
        return new Outcome(0, 0, 0, decoded.stream().map(LoadTasks.Decoded::report).toList());
      }
      decoded.forEach(each -> moved.addAll(each.linkedKeys()));
      if (linked.containsAll(moved)) {
        return finish(
            shares,
            decoded,
            changes.receive("Writing " + writer.table(), new LoadTasks.Apply(shares)),
            errors);
      }
    }
    if (!linked.isEmpty()) {
      throw changedInput();
    }
    // A key change that keeps stored values needs both keys in one share, so all such keys get one.
    return load(shares.linking(moved), moved, errors);
  }

  private Outcome finish(
      Shares shares,
      List<LoadTasks.Decoded> decoded,
      List<LoadTasks.Applied> applied,
      Consumer<List<Failure>> errors) {
    writer.adopt(applied.stream().map(LoadTasks.Applied::written).toList());
    Tally.check(
        writer.table(),
        decoded.stream().map(LoadTasks.Decoded::sent).toList(),
        applied.stream().map(LoadTasks.Applied::received).toList());
    List<LoadTasks.Findings> findings =
        new ArrayList<>(decoded.stream().map(LoadTasks.Decoded::findings).toList());
    findings.addAll(explain(shares, applied));
    findings.forEach(each -> errors.accept(each.failures()));
    return new Outcome(
        findings.stream().mapToLong(LoadTasks.Findings::written).sum(),
        findings.stream().mapToLong(LoadTasks.Findings::deleted).sum(),
        decoded.stream().mapToLong(LoadTasks.Decoded::truncates).sum(),
        decoded.stream().map(LoadTasks.Decoded::report).toList());
  }

  /** Records' texts are not shuffled, so the splits with rejected rows are read again. */
  private List<LoadTasks.Findings> explain(Shares shares, List<LoadTasks.Applied> applied) {
    Map<Integer, TreeMap<Long, Rejection>> bySplit = new TreeMap<>();
    for (LoadTasks.Applied share : applied) {
      share
          .rejections()
          .forEach(
              (id, rejection) ->
                  bySplit
                      .computeIfAbsent(RowBlock.sender(id), unused -> new TreeMap<>())
                      .put(RowBlock.row(id), rejection));
    }
    List<LoadTasks.Explain> tasks = new ArrayList<>();
    bySplit.forEach(
        (split, rows) ->
            tasks.add(new LoadTasks.Explain(shares.schema(), decoding, splits.get(split), rows)));
    List<LoadTasks.Findings> findings =
        writer.cluster().run("Finding the records that " + writer.table() + " rejected", tasks);
    if (findings.stream().mapToLong(each -> each.failures().size()).sum()
        != bySplit.values().stream().mapToLong(Map::size).sum()) {
      throw changedInput();
    }
    return findings;
  }

  private TarnException changedInput() {
    return new TarnException(
        ErrorCode.SOURCE_FAILED,
        "The input for %s changed while it was being read, so nothing was stored: run again",
        writer.table());
  }
}
