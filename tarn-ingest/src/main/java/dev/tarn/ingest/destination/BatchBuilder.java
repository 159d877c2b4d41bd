package dev.tarn.ingest.destination;

import dev.tarn.core.change.ChangeBatch;
import dev.tarn.core.change.Operation;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableSchema;
import dev.tarn.core.type.Values;
import dev.tarn.core.type.Vectors;
import dev.tarn.ingest.changelog.Change;
import dev.tarn.ingest.convert.CellWriter;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonText;
import dev.tarn.ingest.record.Notices;
import dev.tarn.ingest.record.RecordException;
import dev.tarn.ingest.record.Spellings;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/** Fills the vectors of one table's next batch. A row counts only once it is accepted. */
final class BatchBuilder implements AutoCloseable {
  private final TableName table;
  private final TableSchema schema;
  private final CellWriter[] cells;
  private FieldVector[] vectors;
  private BitSet[] absent;
  private Operation[] operations = new Operation[256];
  private int count;

  BatchBuilder(
      TableName table, TableDefinition definition, IngestOptions options, Notices notices) {
    this.table = table;
    this.schema = definition.schema();
    this.cells =
        schema.columns().stream()
            .map(c -> new CellWriter(c.name(), c.type(), options, notices))
            .toArray(CellWriter[]::new);
    for (String column : GuessedSigns.of(definition)) {
      if (schema.indexOf(column) >= 0) {
        cells[schema.indexOf(column)].distrustSign();
      }
    }
    this.vectors = newVectors(64);
    this.absent = newSets();
  }

  int rowCount() {
    return count;
  }

  /** Writes a row at or past the count. A column whose node is NONE is absent. */
  void write(int row, Change change, int[] nodes, Spellings spellings) {
    InputRecord record = change.record();
    for (int column = 0; column < cells.length; column++) {
      int node = nodes[column];
      if (node == InputRecord.NONE) {
        vectors[column].setNull(row);
        absent[column].set(row);
        continue;
      }
      try {
        cells[column].write(record, node, change.convention(), spellings, vectors[column], row);
      } catch (RecordException e) {
        throw failure(column, JsonText.shown(record, node), e);
      }
    }
  }

  RecordException failure(int column, String value, RecordException cause) {
    Column target = schema.columns().get(column);
    return new RecordException(
        cause.code(),
        "Cannot store %s in %s.%s (%s): %s",
        value,
        table,
        target.name(),
        target.type(),
        cause.getMessage());
  }

  /** A cell that was written, as {@link Values} has it. */
  @Nullable Object value(int column, int row) {
    return Vectors.get(schema.columns().get(column).type(), vectors[column], row);
  }

  void accept(Operation operation) {
    if (count == operations.length) {
      operations = Arrays.copyOf(operations, count * 2);
    }
    operations[count++] = operation;
  }

  /** Writes a row that has only these values, by column. */
  void write(int row, Map<Integer, Object> values) {
    for (int column = 0; column < cells.length; column++) {
      Vectors.set(schema.columns().get(column).type(), vectors[column], row, values.get(column));
      absent[column].set(row, !values.containsKey(column));
    }
  }

  /** Takes back the last row that was accepted. */
  void retract() {
    rewind();
    count--;
    rewind();
  }

  /** Forgets the rows that were written and not accepted. */
  void rewind() {
    for (int column = 0; column < cells.length; column++) {
      CellWriter.rewind(vectors[column], count);
      absent[column].clear(count, count + 2);
    }
  }

  /** Hands over the accepted rows, and starts afresh. */
  ChangeBatch take() {
    Map<Integer, BitSet> lacking = new HashMap<>();
    for (int column = 0; column < cells.length; column++) {
      cells[column].checkTimeUnit();
      vectors[column].setValueCount(count);
      if (!absent[column].isEmpty()) {
        lacking.put(column, absent[column]);
      }
    }
    ChangeBatch batch =
        new ChangeBatch(schema, List.of(vectors), Arrays.copyOf(operations, count), lacking);
    vectors = newVectors(count + 2);
    absent = newSets();
    count = 0;
    return batch;
  }

  @Override
  public void close() {
    Stream.of(vectors).forEach(FieldVector::close);
  }

  private FieldVector[] newVectors(int capacity) {
    FieldVector[] created = new FieldVector[cells.length];
    for (int column = 0; column < created.length; column++) {
      created[column] =
          Vectors.create(schema.columns().get(column).name(), schema.columns().get(column).type());
      created[column].setInitialCapacity(capacity);
      created[column].allocateNew();
    }
    return created;
  }

  private BitSet[] newSets() {
    return Stream.generate(BitSet::new).limit(cells.length).toArray(BitSet[]::new);
  }
}
