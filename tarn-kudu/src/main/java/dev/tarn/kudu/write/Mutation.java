package dev.tarn.kudu.write;

import dev.tarn.core.change.Operation;
import dev.tarn.core.table.Column;
import dev.tarn.kudu.value.Key;
import org.jspecify.annotations.Nullable;

/**
 * One row of a batch, ready to send.
 *
 * @param sent what Kudu is asked to do, which is an update for an upsert that could not add a row
 * @param lacking for such an upsert, a column that a new row would need
 * @param bytes about how much it adds to a request
 */
record Mutation(
    int row,
    Key key,
    Operation sent,
    org.apache.kudu.client.Operation request,
    @Nullable Column lacking,
    int bytes) {}
