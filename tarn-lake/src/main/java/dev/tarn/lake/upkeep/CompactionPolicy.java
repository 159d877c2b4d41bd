package dev.tarn.lake.upkeep;

import dev.tarn.lake.layout.Layout;
import dev.tarn.lake.layout.Partition;
import dev.tarn.lake.state.DataEntry;
import dev.tarn.lake.state.TableState;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Chooses the data files to rewrite.
 *
 * @param minFiles how many files of like size in a partition are worth merging
 * @param deletedShare the share of deleted rows above which a file is rewritten by itself
 */
record CompactionPolicy(int minFiles, double deletedShare) {
  /** For {@code OPTIMIZE}: whatever can be improved. */
  static final CompactionPolicy FULL = new CompactionPolicy(2, 0);

  /** Beside a stream: only what repays the rewriting. */
  static final CompactionPolicy STEADY = new CompactionPolicy(8, 0.5);

  /** For a process that is waiting to exit. */
  static final CompactionPolicy OVERDUE = new CompactionPolicy(32, 0.75);

  // These bound a file, and so also a job's memory and how long its commit holds up the stream.
  static final long MAX_ROWS = 4_000_000;
  private static final long MAX_BYTES = 256L << 20;

  // Below this size, a file costs a scan about the same whatever it holds.
  private static final long SMALL_ROWS = 4096;

  /** A data file, and how much of it is live. */
  record Candidate(DataEntry entry, long rows) {
    /** The share of a full file that its live rows would fill. */
    double load() {
      double bytes = (double) entry.file().fileSizeInBytes() * rows / Math.max(1, entry.rows());
      return Math.max((double) rows / MAX_ROWS, bytes / MAX_BYTES);
    }
  }

  /**
   * A table's data files.
   *
   * @param misplaced those whose rows may belong in other partitions than the file's
   * @param partitions the others, by partition
   */
  record Survey(List<Candidate> misplaced, Collection<List<Candidate>> partitions) {
    static Survey of(TableState state) {
      Layout layout = state.base().layout();
      List<Candidate> misplaced = new ArrayList<>();
      Map<Partition, List<Candidate>> partitions = new LinkedHashMap<>();
      for (DataEntry entry : state.dataFiles()) {
        Candidate file =
            new Candidate(entry, entry.rows() - state.head().deleted(entry).getLongCardinality());
        if (layout.vouchesFor(entry.partition(), entry.location())) {
          partitions.computeIfAbsent(entry.partition(), unused -> new ArrayList<>()).add(file);
        } else {
          misplaced.add(file);
        }
      }
      return new Survey(misplaced, partitions.values());
    }
  }

  /**
   * The next job: groups of files, each to be rewritten as one. Empty if there is nothing to do.
   */
  List<List<Candidate>> plan(TableState state) {
    Survey survey = Survey.of(state);
    List<List<Candidate>> groups = equals(OVERDUE) ? List.of() : pack(survey.misplaced());
    if (groups.isEmpty()) {
      groups = merges(survey);
    }
    int count = 0;
    for (double load = 0; count < groups.size() && load < 1; count++) {
      load += groups.get(count).stream().mapToDouble(Candidate::load).sum();
    }
    return groups.subList(0, count);
  }

  /** Every group of files that lie in the right partition, and are worth rewriting. */
  List<List<Candidate>> merges(Survey survey) {
    return survey.partitions().stream()
        .flatMap(files -> pack(choose(files)).stream())
        .filter(group -> group.size() > 1 || isWorn(group.get(0)))
        .toList();
  }

  /** The worn files of a partition, and its small ones, oldest first. */
  private List<Candidate> choose(List<Candidate> files) {
    List<Candidate> ascending =
        files.stream()
            .filter(file -> file.load() < (equals(FULL) ? 1 : 0.25))
            .sorted(Comparator.comparingLong(Candidate::rows))
            .toList();
    // A merge must make even its largest input four times larger, so a row is rewritten seldom.
    long largestMerged = -1;
    long total = 0;
    for (int i = 0; i < ascending.size(); i++) {
      long rows = Math.max(ascending.get(i).rows(), SMALL_ROWS);
      total += rows;
      if (i + 1 >= minFiles && (equals(FULL) || rows * 4 <= total)) {
        largestMerged = ascending.get(i).rows();
      }
    }
    long limit = largestMerged;
    return files.stream().filter(file -> file.rows() <= limit || isWorn(file)).toList();
  }

  private boolean isWorn(Candidate file) {
    long all = file.entry().rows();
    return all - file.rows() > deletedShare * all && (equals(FULL) || all >= SMALL_ROWS);
  }

  static List<List<Candidate>> pack(List<Candidate> files) {
    List<List<Candidate>> groups = new ArrayList<>();
    double load = 0;
    for (Candidate file : files) {
      load += file.load();
      if (groups.isEmpty() || load > 1) {
        groups.add(new ArrayList<>());
        load = file.load();
      }
      groups.get(groups.size() - 1).add(file);
    }
    return groups;
  }
}
