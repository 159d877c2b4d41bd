package dev.tarn.bench;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.kudulocal.LocalKudu;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.kudu.ColumnSchema.ColumnSchemaBuilder;
import org.apache.kudu.Schema;
import org.apache.kudu.Type;
import org.apache.kudu.client.CreateTableOptions;
import org.apache.kudu.client.KuduClient;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.RowResult;
import org.apache.kudu.util.DecimalUtil;

/** An empty Kudu table of orders in 4 buckets, made and read back by the plain client. */
final class KuduOrders implements AutoCloseable {
  static final String NAME = "orders";

  private final String masters;
  private final int bufferRows;
  private final KuduClient client;
  private final KuduTable table;

  /** Something that asks the cluster. */
  interface Call<T> {
    T call() throws KuduException;
  }

  KuduOrders(LocalKudu cluster, int bufferRows) {
    Schema schema =
        new Schema(
            List.of(
                new ColumnSchemaBuilder("id", Type.INT64).key(true).build(),
                optional("custid", Type.INT32).build(),
                optional("region", Type.STRING).build(),
                optional("status", Type.STRING).build(),
                optional("amt", Type.DECIMAL)
                    .typeAttributes(DecimalUtil.typeAttributes(12, 2))
                    .build(),
                optional("qty", Type.INT32).build(),
                optional("ts", Type.UNIXTIME_MICROS).build(),
                optional("note", Type.STRING).build()));
    CreateTableOptions buckets = new CreateTableOptions().addHashPartitions(List.of("id"), 4);
    this.masters = cluster.masters();
    this.bufferRows = bufferRows;
    this.client = cluster.client();
    this.table = ask(() -> client.createTable(NAME, schema, buckets));
  }

  @CanIgnoreReturnValue
  static <T> T ask(Call<T> call) {
    try {
      return call.call();
    } catch (KuduException e) {
      throw new UncheckedIOException(e);
    }
  }

  String masters() {
    return masters;
  }

  int bufferRows() {
    return bufferRows;
  }

  KuduClient client() {
    return client;
  }

  KuduTable table() {
    return table;
  }

  Checksum readBack() {
    Checksum checksum = new Checksum();
    for (RowResult row : client.newScannerBuilder(table).build()) {
      checksum.add(
          new Order(
              row.getLong(0),
              row.getInt(1),
              row.getString(2),
              row.getString(3),
              row.getDecimal(4).unscaledValue().longValueExact(),
              row.getInt(5),
              row.getLong(6),
              row.getString(7)));
    }
    return checksum;
  }

  @Override
  public void close() {
    ask(
        () -> {
          try (client) {
            return client.deleteTable(NAME);
          }
        });
  }

  private static ColumnSchemaBuilder optional(String name, Type type) {
    return new ColumnSchemaBuilder(name, type).nullable(true);
  }
}
