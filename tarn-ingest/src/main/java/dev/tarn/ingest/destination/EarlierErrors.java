package dev.tarn.ingest.destination;

import static java.util.stream.Collectors.groupingBy;

import dev.tarn.core.store.ErrorLog.ErrorRecord;
import dev.tarn.core.table.TableName;
import dev.tarn.ingest.source.ErrorPosition;
import dev.tarn.ingest.source.Segment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The error records of earlier runs, for a run that reads their source again. One that stayed after
 * its record had been applied would be applied twice by a replay.
 */
final class EarlierErrors {
  private final Run run;
  private final Set<List<Object>> rewound = new HashSet<>();
  private @Nullable Map<String, Map<String, List<ErrorRecord>>> bySourceAndPlace;

  EarlierErrors(Run run) {
    this.run = run;
  }

  /**
   * Whether a run with {@code --from-start} may meet records of this segment that failed before.
   */
  boolean mayRecur(Segment segment) {
    return run.options().fromStart() && !of(segment).isEmpty();
  }

  /** Forgets all errors of a source table whose new snapshot takes the place of its log. */
  void forgetAll(Segment segment) {
    of(segment).values().forEach(run.errors()::forget);
    of(segment).clear();
  }

  /** Whether this is the first time in the run that a table is asked about for this segment. */
  boolean isFirstVisit(TableName table, Segment segment) {
    return rewound.add(List.of(table, segment.name()));
  }

  /** Forgets the earlier errors of the change that a pass is at. */
  void forget(TableName table, Pass pass) {
    Segment segment = pass.origin().segment();
    List<ErrorRecord> there = of(segment).get(segment.place(pass.offset()));
    if (there == null) {
      return;
    }
    String identity = pass.place().identity();
    String label = run.targets().label(table);
    List<ErrorRecord> met = new ArrayList<>();
    for (ErrorRecord error : there) {
      ErrorPosition position = ErrorPosition.parse(error.position());
      if (position.place().equals(identity)
          && (position.part() == ErrorPosition.WHOLE_RECORD || position.part() == pass.part())
          && (error.table() == null || error.table().equals(label))) {
        met.add(error);
      }
    }
    there.removeAll(met);
    run.errors().forget(met);
  }

  private Map<String, List<ErrorRecord>> of(Segment segment) {
    if (bySourceAndPlace == null) {
      bySourceAndPlace =
          run.targets().store().errors().records().stream()
              .collect(groupingBy(ErrorRecord::source, groupingBy(EarlierErrors::place)));
    }
    return bySourceAndPlace.computeIfAbsent(segment.name(), name -> new HashMap<>());
  }

  /** The place in its segment, without the hash of the text. */
  private static String place(ErrorRecord error) {
    String identity = ErrorPosition.parse(error.position()).place();
    return identity.substring(0, Math.max(identity.lastIndexOf('-'), 0));
  }
}
