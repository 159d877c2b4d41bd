package dev.tarn.ingest.bulk;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.task.Cluster;
import dev.tarn.ingest.destination.Failure;
import dev.tarn.ingest.destination.Handover;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.option.IngestOptions.OnRecordError;
import dev.tarn.ingest.option.OptionValues;
import dev.tarn.ingest.record.Notices;
import dev.tarn.ingest.source.FilePart;
import dev.tarn.ingest.source.Segment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Has a cluster decode and write files, and keeps their positions and errors as a local run does.
 */
public final class BulkLoad {
  private static final long MIN_SPLIT_BYTES = 1 << 20;
  private static final long MAX_SPLIT_BYTES = 256 << 20;

  private final OptionValues values;
  private final Notices notices;

  /**
   * Writes the changes of splits, one for each task and in their order, uncommitted, and passes on
   * the records that fail.
   */
  public interface Tasks {
    Outcome run(List<FilePart> splits, Decoding decoding, Consumer<List<Failure>> errors);
  }

  public BulkLoad(OptionValues values, Notices notices) {
    this.values = values;
    this.notices = notices;
  }

  /** Returns false, and says why, if the files must be loaded on this machine. */
  public boolean load(List<Segment> segments, Handover table, Cluster cluster, Tasks tasks) {
    if (table.outdatesErrors()) {
      return decline("--from-start has to match records with their earlier errors");
    }
    if (IngestOptions.from(values).onRecordError() == OnRecordError.STOP) {
      return decline("--on-record-error stop takes the records one by one");
    }
    TableDefinition definition = table.writer().definition();
    long share = segments.stream().mapToLong(Segment::size).sum() / (2L * cluster.slots());
    long bytes = Math.max(MIN_SPLIT_BYTES, Math.min(share, MAX_SPLIT_BYTES));
    Decoding decoding = new Decoding(table.name(), definition.properties(), values.asMap());
    List<String> columns = definition.schema().columns().stream().map(Column::name).toList();
    List<Cut> cuts = new ArrayList<>();
    for (Segment segment : segments) {
      Optional<FilePart> whole =
          FilePart.whole(segment, segment.positionKey().map(table::position).orElse(null));
      if (whole.isEmpty()) {
        return decline("only this machine can read " + segment.name());
      }
      cuts.add(new Cut(whole.get(), bytes, columns, decoding));
    }
    List<Cut> slow = cuts.stream().filter(Cut::readsTheFile).toList();
    Iterator<Cut.Parts> found =
        (slow.isEmpty() ? List.<Cut.Parts>of() : cluster.run("Cutting files", slow)).iterator();
    List<FilePart> splits = new ArrayList<>();
    Map<String, Integer> lastSplits = new HashMap<>();
    for (int i = 0; i < cuts.size(); i++) {
      Segment segment = segments.get(i);
      List<FilePart> parts =
          cuts.get(i).readsTheFile() ? found.next().parts() : List.of(cuts.get(i).whole());
      if (parts == null) {
        return decline("only this machine can read " + segment.name() + " from where it stands");
      }
      for (FilePart part : parts) {
        lastSplits.put(segment.positionKey().orElseThrow(), splits.size());
        splits.add(part);
      }
    }
    if (splits.isEmpty()) {
      return false;
    }
    List<Failure> failures = new ArrayList<>();
    Outcome outcome = tasks.run(splits, decoding, failures::addAll);
    List<Decoding.Report> reports = outcome.reports();
    if (reports.stream().anyMatch(report -> report.position() == null)) {
      return decline("some changes can be completed only from the stored rows");
    }
    if (outcome.truncates() > 0
        && reports.stream().flatMap(report -> report.sources().stream()).distinct().count() > 1) {
      return decline("the log empties one of several source tables");
    }
    failures.forEach(table::fail);
    lastSplits.forEach(
        (key, split) -> table.setPosition(key, requireNonNull(reports.get(split).position())));
    table.count(outcome.written(), outcome.deleted(), outcome.truncates());
    for (Decoding.Report report : reports) {
      report.notices().forEach(notices::say);
      report.warnings().forEach(notices::count);
      table.countDiscarded(report.discarded());
    }
    return true;
  }

  private boolean decline(String reason) {
    notices.say("Loading on this machine, not on the cluster: " + reason + ".");
    return false;
  }
}
