package dev.tarn.duckdb;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.scan.ScanPart.Batches;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Names;
import dev.tarn.core.type.Values;
import dev.tarn.core.type.Vectors;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.duckdb.DuckDBConnection;

/**
 * Arrow parts as DuckDB tables, shared by an instance's connections. A stream can be read only
 * once, and a query may scan a table many times.
 */
final class BatchCopies {
  private static final int IDLE_COPIES = 32;
  private static final long IDLE_ROWS = 1_000_000;

  private final DuckDb duck;
  private final Map<Object, Copy> copies = new LinkedHashMap<>(16, 0.75f, true);
  private long nextNumber;

  BatchCopies(DuckDb duck) {
    this.duck = duck;
  }

  synchronized Copy acquire(Batches part) {
    Copy copy = copies.get(part.identity());
    if (copy == null) {
      // A connection holds on to its registered streams, so each copy gets a new one.
      try (DuckDBConnection connection = duck.duplicate()) {
        evict(connection);
        copy = load(connection, part);
      } catch (IOException | SQLException e) {
        throw DuckErrors.translate(e);
      }
      copies.put(part.identity(), copy);
    }
    copy.users++;
    return copy;
  }

  synchronized void release(Copy copy) {
    copy.users--;
  }

  private Copy load(DuckDBConnection connection, Batches part) throws IOException, SQLException {
    String table = "memory.main.tarn_batches_" + nextNumber++;
    ArrowReader reader = part.open().get();
    List<String> names =
        reader.getVectorSchemaRoot().getSchema().getFields().stream()
            .map(Field::getName)
            .map(Names::fold)
            .toList();
    String aliases = IntStream.range(0, names.size()).mapToObj(i -> "c" + i).collect(joining(", "));
    try (ArrowArrayStream stream = ArrowArrayStream.allocateNew(Vectors.allocator())) {
      // The stream now owns the reader, and DuckDB releases the stream.
      Data.exportArrayStream(Vectors.allocator(), reader, stream);
      connection.registerArrowStream("tarn_stream", stream);
      run(connection, "CREATE TABLE " + table + " AS FROM tarn_stream AS s(" + aliases + ")");
      connection.close();
    }
    return new Copy(table, names, part.rowCount());
  }

  private void evict(DuckDBConnection connection) throws SQLException {
    long rows = copies.values().stream().mapToLong(copy -> copy.rows).sum();
    Iterator<Copy> leastRecentFirst = copies.values().iterator();
    while (leastRecentFirst.hasNext() && (copies.size() > IDLE_COPIES || rows > IDLE_ROWS)) {
      Copy copy = leastRecentFirst.next();
      if (copy.users == 0) {
        leastRecentFirst.remove();
        rows -= copy.rows;
        run(connection, "DROP TABLE " + copy.table);
      }
    }
  }

  private static void run(DuckDBConnection connection, String sql) throws SQLException {
    try (java.sql.Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** A table whose name is never used again. */
  static final class Copy {
    private final String table;
    private final List<String> names;
    private final long rows;
    private int users;

    private Copy(String table, List<String> names, long rows) {
      this.table = table;
      this.names = names;
      this.rows = rows;
    }

    String table() {
      return table;
    }

    /** SQL for a column of the copy, or for its default if the batches lack it. */
    String column(Column column) {
      int index = names.indexOf(Names.fold(column.name()));
      return index < 0 ? Values.literal(column.type(), column.defaultValue()) : "c" + index;
    }
  }
}
