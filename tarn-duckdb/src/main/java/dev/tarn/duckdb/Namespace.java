package dev.tarn.duckdb;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.core.type.Values;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The names that one connection's queries see. Those of earlier queries are kept, since defining a
 * scan costs as much as running a small one; a query that could reach them must {@link #clear}
 * first.
 */
public final class Namespace implements AutoCloseable {
  private static final int KEPT_ENTRIES = 64;
  private static final int KEPT_DESCRIPTIONS = 512;
  private static final int LONGEST_DESCRIBED = 16_384;
  // The columns of a file can change at any time.
  private static final Pattern MAY_READ_FILES = Pattern.compile("(?i)read_");
  private static final AtomicLong NEXT_NUMBER = new AtomicLong();

  private final DuckConnection connection;
  private final String catalog = "tarn_" + NEXT_NUMBER.incrementAndGet();
  private final Set<String> schemas = new HashSet<>();
  private final Map<TableName, Entry> entries = new HashMap<>();
  private final SharedTables shared;
  private final Clock clock;
  private final List<SharedTables.Shared> held = new ArrayList<>();
  private final Map<List<String>, List<ResultColumn>> descriptions = new HashMap<>();
  private String currentSchema = "";
  private String timeZone = "UTC";

  public Namespace(DuckDb duck) {
    shared = duck.sharedTables();
    connection = duck.connect();
    clock = new Clock(connection);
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
    descriptions.clear();
  }

  /** The names and types of a query's result, remembered while the names keep their meaning. */
  public List<ResultColumn> describe(String sql) {
    List<String> key = List.of(sql, currentSchema, timeZone);
    List<ResultColumn> columns = descriptions.get(key);
    if (columns == null) {
      columns = connection.describe(sql);
      if (sql.length() <= LONGEST_DESCRIBED && !mayContain(sql, MAY_READ_FILES)) {
        if (descriptions.size() == KEPT_DESCRIPTIONS) {
          descriptions.clear();
        }
        descriptions.put(key, columns);
      }
    }
    return columns;
  }

  /**
   * The name of a table that all of the instance's namespaces share. It stays until this one's next
   * statement.
   *
   * @param version with the subject, equal only for tables with the same rows and columns
   * @param fill creates the table under the given name, if no one has
   */
  public String share(Object subject, Object version, Consumer<String> fill) {
    SharedTables.Shared table = shared.acquire(subject, version, connection, fill);
    held.add(table);
    return table.name();
  }

  /** Whether any of the instance's namespaces has just asked about this version too. */
  public boolean isRepeated(Object subject, Object version) {
    return shared.isRepeated(subject, version);
  }

  /** Whether a query on these names may depend on the present time. */
  public boolean mayReadClock(String sql) {
    return mayContain(sql, Clock.READERS);
  }

  /** Makes this the present time until the next statement. */
  public void stopClock(Instant time) {
    clock.stop(time);
  }

  /** Lets go of what the last statement held, and accepts work again after a cancel. */
  public void startStatement() {
    connection.resume();
    releaseShared();
    clock.run();
  }

  private void releaseShared() {
    held.forEach(shared::release);
    held.clear();
  }

  private boolean mayContain(String sql, Pattern words) {
    return Stream.concat(
            Stream.of(sql),
            entries.values().stream()
                .filter(entry -> entry.kind == Kind.QUERY)
                .map(entry -> entry.body))
        .anyMatch(words.asPredicate());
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
    for (Entry shown : outdated) {
      // A scan that follows a scan replaces it in one statement.
      if (shown.kind != Kind.SCAN || wanted.stream().noneMatch(shown::isScanOfSameName)) {
        drop(shown);
      }
    }
    if (!outdated.isEmpty()) {
      // A query over other entries was bound to their columns of the time.
      entries.values().stream()
          .filter(entry -> entry.kind == Kind.QUERY)
          .toList()
          .forEach(this::drop);
    }
    for (Entry entry : wanted) {
      if (!entry.equals(entries.get(entry.name))) {
        ensureSchema(entry.name.schema());
        connection.execute(
            "CREATE OR REPLACE " + entry.keyword() + " " + qualified(entry.name) + entry.body);
        entries.put(entry.name, entry);
        descriptions.clear();
      }
    }
  }

  private void drop(Entry entry) {
    connection.execute("DROP " + entry.keyword() + " " + qualified(entry.name));
    entries.remove(entry.name);
    descriptions.clear();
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
    releaseShared();
    try (connection) {
      connection.resume();
      connection.execute("USE memory.main; DETACH " + catalog);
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

    private boolean isScanOfSameName(Entry other) {
      return other.kind == Kind.SCAN && other.name.equals(name);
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
