package dev.tarn.kudu.write;

import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.kudu.client.KuduConnection;
import dev.tarn.kudu.read.KuduSnapshot;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kudu.client.ExternalConsistencyMode;
import org.apache.kudu.client.KuduClient;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduSession;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.OperationResponse;
import org.apache.kudu.client.PartialRow;
import org.apache.kudu.client.SessionConfiguration;
import org.apache.kudu.client.Status;
import org.jspecify.annotations.Nullable;

/**
 * Sends operations and waits for Kudu's verdicts. One request at a time goes to each tablet, which
 * applies it in order: Kudu's background flushing would let two overtake each other.
 */
final class Sender {
  private final KuduConnection connection;
  private final KuduTable table;
  private final String action;
  private final Map<String, PartialRow> lastRowByServer = new HashMap<>();
  private @Nullable KuduSession batches;

  /**
   * What became of one flush.
   *
   * @param unapplied by their positions, the operations that changed nothing
   * @param timestamp a snapshot then holds none of the flush
   */
  record Verdicts(BitSet unapplied, List<Rejection> rejections, long timestamp) {}

  Sender(KuduSnapshot target) {
    this.connection = target.connection();
    this.table = target.table();
    this.action = "write " + target.entry().name();
  }

  /** At most as many operations as the mutation buffer holds. */
  Verdicts flush(RowEncoder rows, List<Mutation> mutations) {
    List<OperationResponse> responses =
        connection.call(
            action,
            client -> {
              if (batches == null) {
                batches = session(client, SessionConfiguration.FlushMode.MANUAL_FLUSH);
                batches.setMutationBufferSpace(connection.settings().bufferRows());
              }
              try {
                for (Mutation mutation : mutations) {
                  batches.apply(mutation.request());
                }
              } catch (KuduException | RuntimeException e) {
                // A session cannot be emptied, and on closing would send these after the undo.
                batches.flush();
                throw e;
              }
              return batches.flush();
            });
    BitSet unapplied = new BitSet();
    List<Rejection> rejections = new ArrayList<>();
    long timestamp = Long.MAX_VALUE;
    boolean commitWait = connection.settings().commitWait();
    for (int i = 0; i < mutations.size(); i++) {
      OperationResponse response = responses.get(i);
      if (response.hasRowError()) {
        unapplied.set(i);
        Optional.ofNullable(rejection(rows, mutations.get(i), response)).ifPresent(rejections::add);
      } else {
        timestamp = Math.min(timestamp, response.getWriteTimestampRaw());
        if (commitWait) {
          lastRowByServer.put(response.getTsUUID(), mutations.get(i).request().getRow());
        }
      }
    }
    waitOutClocks();
    return new Verdicts(unapplied, rejections, timestamp);
  }

  void close() {
    KuduSession open = batches;
    if (open != null) {
      connection.call(action, client -> open.close());
    }
  }

  private @Nullable Rejection rejection(
      RowEncoder rows, Mutation mutation, OperationResponse response) {
    Status status = response.getRowError().getErrorStatus();
    // The client reports a request that failed as a whole on each of its rows, without a server.
    boolean judged = response.getTsUUID() != null;
    boolean inNoRange = !judged && status.toString().contains("accessed range partition");
    boolean aboutRow =
        status.isNotFound()
            || status.isAlreadyPresent()
            || status.isInvalidArgument()
            || status.isImmutable();
    if (inNoRange || (judged && aboutRow)) {
      return rows.rejections().of(mutation, status, inNoRange);
    }
    throw connection.failure(action, status, null);
  }

  /**
   * The client passes the consistency mode on only for single operations. So each server that was
   * written gets one more, which sets no column and so changes nothing, but does wait.
   */
  private void waitOutClocks() {
    for (PartialRow written : lastRowByServer.values()) {
      org.apache.kudu.client.Operation nothing = table.newUpdate();
      for (int i = 0; i < table.getSchema().getPrimaryKeyColumnCount(); i++) {
        nothing.getRow().addObject(i, written.getObject(i));
      }
      OperationResponse response =
          connection.call(
              action,
              client -> {
                KuduSession single =
                    session(client, SessionConfiguration.FlushMode.AUTO_FLUSH_SYNC);
                try {
                  return single.apply(nothing);
                } finally {
                  single.close();
                }
              });
      if (response.getTsUUID() == null) {
        throw connection.failure(action, response.getRowError().getErrorStatus(), null);
      }
    }
    lastRowByServer.clear();
  }

  private KuduSession session(KuduClient client, SessionConfiguration.FlushMode mode) {
    KuduSession session = client.newSession();
    session.setFlushMode(mode);
    session.setExternalConsistencyMode(
        connection.settings().commitWait()
            ? ExternalConsistencyMode.COMMIT_WAIT
            : ExternalConsistencyMode.CLIENT_PROPAGATED);
    return session;
  }
}
