package dev.tarn.bench;

import java.math.BigDecimal;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduSession;
import org.apache.kudu.client.OperationResponse;
import org.apache.kudu.client.PartialRow;
import org.apache.kudu.client.SessionConfiguration;

/**
 * The plain client's loop that keeps each key's order: fill the buffer, flush, check the answers.
 */
final class BareKuduSubject implements Subject {
  private final KuduOrders orders;
  private final KuduSession session;

  BareKuduSubject(KuduOrders orders) {
    this.orders = orders;
    this.session = orders.client().newSession();
    session.setFlushMode(SessionConfiguration.FlushMode.MANUAL_FLUSH);
    session.setMutationBufferSpace(orders.bufferRows());
  }

  @Override
  public Runnable prepare(OrderStream stream, int commit) {
    int[] changes = stream.changesOf(commit).toArray();
    List<Order> rows = IntStream.of(changes).mapToObj(stream::order).toList();
    return () ->
        KuduOrders.ask(
            () -> {
              for (int i = 0; i < changes.length; i++) {
                session.apply(operation(stream.kind(changes[i]), rows.get(i)));
                if ((i + 1) % orders.bufferRows() == 0 || i + 1 == changes.length) {
                  flush();
                }
              }
              return session;
            });
  }

  @Override
  public Checksum readBack() {
    return orders.readBack();
  }

  @Override
  public void close() {
    orders.close();
  }

  private org.apache.kudu.client.Operation operation(OrderStream.Kind kind, Order order) {
    boolean deletes = kind == OrderStream.Kind.DELETE;
    org.apache.kudu.client.Operation operation =
        deletes ? orders.table().newDelete() : orders.table().newUpsert();
    PartialRow row = operation.getRow();
    row.addLong(0, order.id());
    if (!deletes) {
      row.addInt(1, order.customer());
      row.addString(2, order.region());
      row.addString(3, order.status());
      row.addDecimal(4, BigDecimal.valueOf(order.cents(), 2));
      row.addInt(5, order.quantity());
      row.addLong(6, order.micros());
      row.addString(7, order.note());
    }
    return operation;
  }

  private void flush() throws KuduException {
    for (OperationResponse response : session.flush()) {
      if (response.hasRowError()) {
        throw new IllegalStateException(response.getRowError().toString());
      }
    }
  }
}
