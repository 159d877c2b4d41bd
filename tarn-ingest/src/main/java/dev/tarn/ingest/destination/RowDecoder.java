package dev.tarn.ingest.destination;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.ingest.changelog.Action;
import dev.tarn.ingest.changelog.Change;
import dev.tarn.ingest.changelog.ChangeLog;
import dev.tarn.ingest.changelog.SourceTable;
import dev.tarn.ingest.option.ChangeLogFormat;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.Notices;
import dev.tarn.ingest.record.RecordException;
import dev.tarn.ingest.source.ReadContext;
import dev.tarn.ingest.source.Segment;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Turns part of a segment into one table's batches by the destination's rules, but without the
 * table: for a machine that has only the file.
 */
public final class RowDecoder {
  private final TableName table;
  private final TableDefinition definition;
  private final IngestOptions options;
  private final Notices notices;
  private final Set<SourceTable> sources = new HashSet<>();
  private long discarded;

  /** Takes what is decoded, in order. */
  public interface Output {
    /** The batch and its records are gone after the call. */
    void batch(ChangeBatch batch, IntFunction<KeptRecord> recordOfRow);

    void truncate();

    void error(Failure failure);
  }

  private static final class NeedsTable extends RuntimeException {}

  private static final class NoStoredRows implements RowAssembler.StoredRows {
    @Override
    public Optional<List<@Nullable Object>> find(List<Object> key) {
      throw new NeedsTable();
    }

    @Override
    public boolean contains(List<Object> key) {
      throw new NeedsTable();
    }
  }

  public RowDecoder(
      TableName table, TableDefinition definition, IngestOptions options, Notices notices) {
    this.table = table;
    this.definition = definition;
    this.options = options;
    this.notices = notices;
  }

  /** Why a table rejected a row, in the words of an error record. */
  public static String reason(Rejection rejection, IngestOptions options) {
    return rejection.code() == ErrorCode.KEY_NOT_FOUND
            && options.changeLogFormat() != ChangeLogFormat.NONE
        ? rejection.message()
            + ". The log gives only part of this row, so the rest is lost: load a snapshot of it"
        : rejection.message();
  }

  /**
   * Reads from a position up to an offset.
   *
   * @return the position reached, or empty if a change needs a stored row
   */
  public Optional<String> read(Segment segment, @Nullable String start, long end, Output output)
      throws IOException {
    List<String> columns = definition.schema().columns().stream().map(Column::name).toList();
    ChangeLog log = new ChangeLog(options.changeLogFormat(), new InputRecord());
    try (Pass pass =
            new Pass(segment, start, new ReadContext(columns, notices, () -> {}), options, log);
        BatchSource batches =
            new BatchSource(table, definition, options, notices, new NoStoredRows())) {
      Handler handler = new Handler(pass, batches, output);
      pass.run(handler, () -> pass.offset() < end);
      handler.flush();
      return Optional.of(segment.position(pass.offset(), pass.line()));
    } catch (NeedsTable e) {
      return Optional.empty();
    }
  }

  public long discarded() {
    return discarded;
  }

  /** The source tables whose changes were decoded. */
  public List<String> sources() {
    return sources.stream().map(SourceTable::toString).toList();
  }

  private final class Handler implements Pass.Handler {
    private final RecordRules rules = new RecordRules(options);
    private final Pass pass;
    private final BatchSource batches;
    private final Output output;

    Handler(Pass pass, BatchSource batches, Output output) {
      this.pass = pass;
      this.batches = batches;
      this.output = output;
    }

    @Override
    public void change(Change change) {
      try {
        if (!rules.includes(change) || change.action() == Action.DEFINE) {
          return;
        }
        if (rules.admit(change)) {
          add(change);
        } else {
          discarded++;
        }
      } catch (RecordException e) {
        malformed(e);
      }
    }

    @Override
    public void malformed(RecordException failure) {
      output.error(new Failure(pass.place().kept(), failure.code(), failure.getMessage()));
    }

    private void add(Change change) {
      Optional.ofNullable(change.table()).ifPresent(sources::add);
      if (change.action() == Action.TRUNCATE) {
        flush();
        output.truncate();
        return;
      }
      // The delete that holds the missing value may lie in another part of the file.
      if (change.action() == Action.LOGGED_INSERT && change.leavesOutValues()) {
        throw new NeedsTable();
      }
      if (batches.isFullFor(change)) {
        flush();
      }
      batches.add(change, pass);
    }

    void flush() {
      if (!batches.isEmpty()) {
        try (BatchSource.Filled filled = batches.take()) {
          output.batch(filled.changes(), row -> filled.places().place(row).kept());
        }
      }
    }
  }
}
