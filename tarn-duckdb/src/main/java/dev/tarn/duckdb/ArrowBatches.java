package dev.tarn.duckdb;

import dev.tarn.core.table.Column;
import dev.tarn.core.type.DataType;
import dev.tarn.core.type.Vectors;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.duckdb.DuckDBResultSet;
import org.jspecify.annotations.Nullable;

/** A result through Arrow's C stream, which hands over DuckDB's buffers without a copy. */
final class ArrowBatches implements ColumnBatches {
  private static final int BATCH_ROWS = 65_536;

  private final java.sql.Statement statement;
  private final ArrowReader reader;
  private final List<Column> columns;
  private final DuckConnection connection;

  ArrowBatches(DuckDBResultSet result, List<Column> columns, DuckConnection connection)
      throws SQLException {
    List<String> actual =
        ResultColumn.of(result.getMetaData()).stream().map(c -> c.type()).toList();
    List<String> wanted = columns.stream().map(c -> DuckTypes.name(c.type())).toList();
    if (!actual.equals(wanted)) {
      throw new IllegalArgumentException("The query yields " + actual + ", not " + wanted);
    }
    this.statement = result.getStatement();
    this.columns = columns;
    this.connection = connection;
    this.reader = (ArrowReader) result.arrowExportStream(Vectors.allocator(), BATCH_ROWS);
  }

  @Override
  public @Nullable List<FieldVector> next() {
    try {
      boolean more = reader.loadNextBatch();
      connection.checkNotCancelled();
      if (!more) {
        return null;
      }
      List<FieldVector> vectors = new ArrayList<>();
      for (int i = 0; i < columns.size(); i++) {
        vectors.add(adopt(columns.get(i), reader.getVectorSchemaRoot().getVector(i)));
      }
      return vectors;
    } catch (IOException e) {
      connection.checkNotCancelled();
      // Arrow wraps DuckDB's message in braces.
      throw DuckErrors.translate(String.valueOf(e.getMessage()).replaceFirst("}$", ""), e);
    }
  }

  private static FieldVector adopt(Column column, FieldVector source) {
    FieldVector target = Vectors.create(column.name(), column.type());
    DataType asText = uuidAsText(column.type());
    if (asText.equals(column.type())) {
      source.makeTransferPair(target).transfer();
      return target;
    }
    // DuckDB exports a UUID as its text.
    for (int row = 0; row < source.getValueCount(); row++) {
      Vectors.set(column.type(), target, row, parseUuids(Vectors.get(asText, source, row)));
    }
    target.setValueCount(source.getValueCount());
    return target;
  }

  private static DataType uuidAsText(DataType type) {
    return switch (type.kind()) {
      case UUID -> DataType.STRING;
      case LIST -> DataType.listOf(uuidAsText(type.itemType()));
      default -> type;
    };
  }

  private static @Nullable Object parseUuids(@Nullable Object value) {
    if (value instanceof List<?> items) {
      return items.stream().map(ArrowBatches::parseUuids).toList();
    }
    return value == null ? null : UUID.fromString((String) value);
  }

  @Override
  public void close() {
    try (statement) {
      reader.close();
    } catch (IOException | SQLException e) {
      throw DuckErrors.translate(e);
    }
  }
}
