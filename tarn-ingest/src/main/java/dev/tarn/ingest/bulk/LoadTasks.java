package dev.tarn.ingest.bulk;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.Operation;
import dev.tarn.core.share.RowBlock;
import dev.tarn.core.share.RowSender;
import dev.tarn.core.share.ShareWriter;
import dev.tarn.core.share.Shares;
import dev.tarn.core.share.Tally;
import dev.tarn.core.store.TableWriter.OnRejection;
import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.task.Task;
import dev.tarn.core.task.TaskContext;
import dev.tarn.ingest.destination.Failure;
import dev.tarn.ingest.destination.KeptRecord;
import dev.tarn.ingest.destination.RowDecoder;
import dev.tarn.ingest.source.FilePart;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.IntFunction;

/** The tasks of a {@link ClusterLoad}. */
final class LoadTasks {
  private LoadTasks() {}

  /** Failed records, and what to add to the counts of rows. */
  record Findings(long written, long deleted, List<Failure> failures) {}

  record Decoded(
      Decoding.Report report,
      Findings findings,
      long truncates,
      Tally sent,
      Set<Long> linkedKeys) {}

  /** A share's files, and its rejections by the rows' ids. */
  record Applied(ShareWriter.Written written, Tally received, Map<Long, Rejection> rejections) {}

  record Decode(Shares shares, Decoding decoding, FilePart split) implements Task<Decoded> {
    @Override
    public Decoded run(TaskContext context) {
      try (RowSender sender = new RowSender(context, shares.schema(), shares.count())) {
        Sending sending = new Sending(shares.router(context), sender);
        Decoding.Report report = decoding.read(split, shares.schema(), sending);
        return new Decoded(
            report, sending.counts.findings(), sending.truncates, sender.finish(), sending.linked);
      }
    }
  }

  record Apply(Shares shares) implements Task<Applied> {
    @Override
    public Applied run(TaskContext context) {
      Map<Long, Rejection> rejections = new HashMap<>();
      Tally received = Tally.NONE;
      try (ShareWriter share = shares.open(context)) {
        while (context.received().hasNext()) {
          byte[] bytes = context.received().next();
          if (RowBlock.isTruncation(bytes)) {
            share.truncate();
            continue;
          }
          try (RowBlock block = RowBlock.read(bytes, shares.schema())) {
            received = received.plus(block.ids());
            for (Rejection rejection : share.write(block.batch(), OnRejection.SKIP)) {
              rejections.put(block.ids()[rejection.row()], rejection);
            }
          }
        }
        return new Applied(share.finish(), received, rejections);
      }
    }
  }

  /** Finds the records behind rejected rows, which count from the start of the split. */
  record Explain(
      TableSchema schema, Decoding decoding, FilePart split, SortedMap<Long, Rejection> rows)
      implements Task<Findings> {
    @Override
    public Findings run(TaskContext context) {
      Counts counts = new Counts();
      decoding.read(
          split,
          schema,
          new RowDecoder.Output() {
            private long first;

            @Override
            public void batch(ChangeBatch batch, IntFunction<KeptRecord> recordOfRow) {
              for (Map.Entry<Long, Rejection> rejected :
                  rows.subMap(first, first + batch.rowCount()).entrySet()) {
                int row = (int) (rejected.getKey() - first);
                counts.failures.add(decoding.failure(recordOfRow.apply(row), rejected.getValue()));
                counts.add(batch.operation(row), -1);
                if (batch.operation(row) == Operation.MOVE_FROM) {
                  counts.add(batch.operation(row + 1), -1);
                }
              }
              first += batch.rowCount();
            }

            @Override
            public void truncate() {}

            @Override
            public void error(Failure foundTheFirstTime) {}
          });
      return counts.findings();
    }
  }

  private static final class Sending implements RowDecoder.Output {
    private final Shares.Router router;
    private final RowSender sender;
    private final Counts counts = new Counts();
    private final Set<Long> linked = new HashSet<>();
    private long truncates;

    Sending(Shares.Router router, RowSender sender) {
      this.router = router;
      this.sender = sender;
    }

    @Override
    public void batch(ChangeBatch batch, IntFunction<KeptRecord> recordOfRow) {
      Shares.Routes routes = router.route(batch);
      linked.addAll(routes.linkedKeys());
      sender.send(batch, routes);
      for (int row = 0; row < batch.rowCount(); row++) {
        counts.add(batch.operation(row), 1);
      }
    }

    @Override
    public void truncate() {
      truncates++;
      sender.truncate();
    }

    @Override
    public void error(Failure failure) {
      counts.failures.add(failure);
    }
  }

  private static final class Counts {
    private final List<Failure> failures = new ArrayList<>();
    private long written;
    private long deleted;

    void add(Operation operation, int count) {
      if (!operation.usesOnlyKey()) {
        written += count;
      } else if (operation != Operation.MOVE_FROM) {
        deleted += count;
      }
    }

    Findings findings() {
      return new Findings(written, deleted, failures);
    }
  }
}
