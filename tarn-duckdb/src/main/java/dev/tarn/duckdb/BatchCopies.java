package dev.tarn.duckdb;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.scan.ScanPart.Batches;
import dev.tarn.core.scan.ScanPart.Fetched;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Names;
import dev.tarn.core.type.Values;
import dev.tarn.core.type.Vectors;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.duckdb.DuckDBConnection;

/**
 * Arrow and fetched parts as DuckDB tables, shared by an instance's connections. A stream can be
 * read only once, and a query may scan a table many times.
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

  Copy acquire(Batches part) {
    return acquire(part.identity(), true, copy -> load(copy, part.open().get()), part::rowCount);
  }

  /** A copy of just these columns. Without any, it is only the right number of rows. */
  Copy acquire(Fetched part, List<Column> columns, Runnable checkNotCancelled) {
    Loader loader =
        copy -> {
          if (columns.isEmpty()) {
            copy.kind = "VIEW";
            run("CREATE VIEW " + copy.table + " AS FROM range(" + part.rowCount() + ")");
            return;
          }
          FetchedReader reader = new FetchedReader(part, columns, checkNotCancelled);
          try {
            load(copy, reader);
          } finally {
            reader.throwFailure();
          }
        };
    return acquire(List.of(part.identity(), columns), part.recurs(), loader, part::rowCount);
  }

  private Copy acquire(Object identity, boolean recurs, Loader loader, LongSupplier rows) {
    Copy copy;
    synchronized (this) {
      copy =
          copies.computeIfAbsent(
              identity, unused -> new Copy("memory.main.tarn_batches_" + nextNumber++, recurs));
      copy.users++;
    }
    boolean acquired = false;
    // A long load holds up only those who want the same rows.
    try {
      synchronized (copy) {
        if (!copy.loaded) {
          evict();
          loader.load(copy);
          copy.loaded = true;
          copy.rows = rows.getAsLong();
        }
      }
      acquired = true;
      return copy;
    } catch (IOException | SQLException e) {
      throw DuckErrors.translate(e);
    } finally {
      if (!acquired) {
        release(copy);
      }
    }
  }

  void release(Copy copy) {
    synchronized (this) {
      if (--copy.users > 0 || (copy.loaded && copy.recurs && copy.rows <= IDLE_ROWS)) {
        return;
      }
      copies.values().remove(copy);
    }
    drop(copy);
  }

  private void load(Copy copy, ArrowReader reader) throws IOException, SQLException {
    copy.names =
        reader.getVectorSchemaRoot().getSchema().getFields().stream()
            .map(Field::getName)
            .map(Names::fold)
            .toList();
    String aliases =
        IntStream.range(0, copy.names.size()).mapToObj(i -> "c" + i).collect(joining(", "));
    // A connection holds on to its registered streams, so each copy gets a new one.
    try (ArrowArrayStream stream = ArrowArrayStream.allocateNew(Vectors.allocator());
        DuckDBConnection connection = duck.duplicate();
        java.sql.Statement statement = connection.createStatement()) {
      // The stream now owns the reader, and DuckDB releases the stream.
      Data.exportArrayStream(Vectors.allocator(), reader, stream);
      connection.registerArrowStream("tarn_stream", stream);
      statement.execute(
          "CREATE TABLE " + copy.table + " AS FROM tarn_stream AS s(" + aliases + ")");
    }
  }

  private void evict() {
    List<Copy> evicted = new ArrayList<>();
    synchronized (this) {
      long rows = copies.values().stream().mapToLong(copy -> copy.rows).sum();
      Iterator<Copy> leastRecentFirst = copies.values().iterator();
      while (leastRecentFirst.hasNext() && (copies.size() > IDLE_COPIES || rows > IDLE_ROWS)) {
        Copy copy = leastRecentFirst.next();
        if (copy.users == 0) {
          leastRecentFirst.remove();
          rows -= copy.rows;
          evicted.add(copy);
        }
      }
    }
    evicted.forEach(this::drop);
  }

  private void drop(Copy copy) {
    try {
      run("DROP " + copy.kind + " IF EXISTS " + copy.table);
    } catch (SQLException e) {
      throw DuckErrors.translate(e);
    }
  }

  private void run(String sql) throws SQLException {
    try (DuckDBConnection connection = duck.duplicate();
        java.sql.Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private interface Loader {
    void load(Copy copy) throws IOException, SQLException;
  }

  /** A table whose name is never used again. */
  static final class Copy {
    private final String table;
    private final boolean recurs;
    private volatile String kind = "TABLE";
    private volatile List<String> names = List.of();
    private volatile long rows;
    private volatile boolean loaded;
    private int users;

    private Copy(String table, boolean recurs) {
      this.table = table;
      this.recurs = recurs;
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
