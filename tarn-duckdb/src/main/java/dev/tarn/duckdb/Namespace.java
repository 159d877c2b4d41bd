package dev.tarn.duckdb;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.core.type.Values;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The names that one connection's queries see. Those of earlier queries are kept, since defining a
 * scan costs as much as running a small one; a query that could reach them must {@link #clear}
 * first.
 */
public final class Namespace implements AutoCloseable {
  private static final int KEPT_ENTRIES = 64;
  private static final AtomicLong NEXT_NUMBER = new AtomicLong();

  private final DuckConnection connection;
  private final String catalog = "tarn_" + NEXT_NUMBER.incrementAndGet();
  private final Set<String> schemas = new HashSet<>();
  private final Map<TableName, Entry> entries = new HashMap<>();
  private String currentSchema = "";
  private String timeZone = "UTC";

  public Namespace(DuckDb duck) {
    connection = duck.connect();
    connection.execute("ATTACH ':memory:' AS " + catalog);
  }

  public DuckConnection connection() {
    return connection;
  }

  public void use(String schema) {
    if (!schema.equals(currentSchema)) {
      ensureSchema(schema);
      connection.execute("USE " + catalog + "." + Names.quote(schema));
      currentSchema = schema;
    }
  }

  public void setTimeZone(String zone) {
    if (!zone.equals(timeZone)) {
      connection.execute("SET TimeZone = " + Values.quote(zone));
      timeZone = zone;
    }
  }

  /** Forgets every name, so that none can reach the pruned or outdated scan of an earlier query. */
  public void clear() {
    List.copyOf(entries.values()).forEach(this::drop);
  }

  /** Gives these names their meaning. An entry comes after those that it reads. */
  public void show(List<Entry> wanted) {
    if (entries.size() > KEPT_ENTRIES + wanted.size()) {
      clear();
    }
    List<Entry> outdated =
        wanted.stream()
            .map(entry -> entries.getOrDefault(entry.name, entry))
            .filter(shown -> !wanted.contains(shown))
            .toList();
    outdated.forEach(this::drop);
    if (!outdated.isEmpty()) {
      // A query over other entries was bound to their columns of the time.
      entries.values().stream()
          .filter(entry -> entry.kind == Kind.QUERY)
          .toList()
          .forEach(this::drop);
    }
    for (Entry entry : wanted) {
      if (!entries.containsKey(entry.name)) {
        ensureSchema(entry.name.schema());
        connection.execute("CREATE " + entry.keyword() + " " + qualified(entry.name) + entry.body);
        entries.put(entry.name, entry);
      }
    }
  }

  private void drop(Entry entry) {
    connection.execute("DROP " + entry.keyword() + " " + qualified(entry.name));
    entries.remove(entry.name);
  }

  private void ensureSchema(String schema) {
    if (!schemas.contains(schema)) {
      connection.execute("CREATE SCHEMA IF NOT EXISTS " + catalog + "." + Names.quote(schema));
      schemas.add(schema);
    }
  }

  private String qualified(TableName name) {
    return catalog + "." + name.quoted();
  }

  @Override
  public void close() {
    try (connection) {
      connection.resume();
      connection.execute("USE memory; DETACH " + catalog);
    }
  }

  private enum Kind {
    STAND_IN,
    SCAN,
    QUERY
  }

  /** A name and what it stands for. */
  public static final class Entry {
    private final TableName name;
    private final Kind kind;
    private final String body;

    private Entry(TableName name, Kind kind, String body) {
      this.name = name;
      this.kind = kind;
      this.body = body;
    }

    /** An empty table, to plan against. */
    public static Entry standIn(TableName name, List<ResultColumn> columns) {
      return new Entry(
          name,
          Kind.STAND_IN,
          columns.stream()
              .map(column -> Names.quote(column.name()) + " " + column.type())
              .collect(joining(", ", " (", ")")));
    }

    /** A query that reads no other entry. */
    public static Entry scan(TableName name, String sql) {
      return new Entry(name, Kind.SCAN, " AS " + sql);
    }

    /** A query over other entries, with names for its first columns. */
    public static Entry query(TableName name, List<String> columnNames, String sql) {
      String names = columnNames.stream().map(Names::quote).collect(joining(", ", " (", ")"));
      return new Entry(name, Kind.QUERY, (columnNames.isEmpty() ? "" : names) + " AS " + sql);
    }

    private String keyword() {
      return kind == Kind.STAND_IN ? "TABLE" : "VIEW";
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Entry entry
          && name.equals(entry.name)
          && kind == entry.kind
          && body.equals(entry.body);
    }

    @Override
    public int hashCode() {
      return Objects.hash(name, kind, body);
    }
  }
}
