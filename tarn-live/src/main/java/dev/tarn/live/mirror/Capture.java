package dev.tarn.live.mirror;

import static java.util.Objects.requireNonNull;

import dev.tarn.ingest.source.Segment;
import dev.tarn.live.database.ConnectionLost;
import dev.tarn.live.database.Database;
import dev.tarn.live.database.Database.Purpose;
import dev.tarn.live.database.Shape;
import dev.tarn.live.url.SourceUrl;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** One run of the engine, cut into polls that hold only changes whose place in the log is known. */
final class Capture implements AutoCloseable {
  private static final Duration QUIET = Duration.ofMillis(5);
  private static final Duration LATENCY = Duration.ofMillis(100);

  /** Each poll is a commit, so a steady trickle must not make one of every transaction. */
  private static final Duration SHORTEST_GAP = Duration.ofMillis(50);

  private static final int MAX_CHANGES = 100_000;
  private static final String SPOOL = ".spool";

  private final SourceUrl url;
  private final Database database;
  private final Checkpoint checkpoint;
  private final String keyPrefix;
  private final Purpose purpose;
  private final Engine engine;
  private final EventJson json = new EventJson();
  private final Map<String, Spool> spools = new LinkedHashMap<>();
  private final Set<String> unplaced = new HashSet<>();
  private final Map<String, ChangePosition> nextPositions = new HashMap<>();
  private final Set<String> tablesWithRows = new HashSet<>();
  private Map<String, ?> reached = Map.of();
  private Engine.@Nullable Event lastResumable;
  private boolean awaitsNewKey;
  private boolean replaces;
  private long nextCutAt = System.nanoTime();
  private Set<String> toDeclare = Set.of();

  Capture(
      SourceUrl url,
      Database database,
      Checkpoint checkpoint,
      String keyPrefix,
      Purpose purpose,
      Map<String, String> connector)
      throws IOException {
    this.url = url;
    this.database = database;
    this.checkpoint = checkpoint;
    this.keyPrefix = keyPrefix;
    this.purpose = purpose;
    try (Stream<Path> files = Files.list(checkpoint.folder())) {
      for (Path leftOver : files.filter(file -> file.toString().endsWith(SPOOL)).toList()) {
        Files.delete(leftOver);
      }
    }
    this.engine =
        new Engine(url, connector, purpose == Purpose.STREAM ? checkpoint.offset() : Map.of());
  }

  Purpose purpose() {
    return purpose;
  }

  /**
   * Has a table's snapshot come in one piece that starts by emptying it, so no query sees a part.
   */
  void replace(String table) throws IOException {
    addOwn(table, EventJson.truncate(table, database.connector()));
    spool(table).markAsReplacement();
    replaces = true;
  }

  /** Has the snapshot end by declaring the columns of those of these tables that had no row. */
  void declareIfEmpty(Set<String> tables) {
    toDeclare = tables;
  }

  /** Gathers changes until they pause, or are many. Gives nothing if told to stop. */
  List<Segment> poll(BooleanSupplier stopped) throws ConnectionLost, IOException {
    long deadline = System.nanoTime() + LATENCY.toNanos();
    int changes = 0;
    while (!stopped.getAsBoolean()) {
      Engine.Event event = engine.poll(spools.isEmpty() && lastResumable == null ? LATENCY : QUIET);
      if (event != null) {
        changes += accept(event) ? 1 : 0;
      }
      boolean due =
          purpose == Purpose.STREAM
              ? (event == null && System.nanoTime() - nextCutAt > 0)
                  || (System.nanoTime() - deadline > 0 && !engine.hasBacklog())
              : !reached.isEmpty();
      if ((due || (changes >= MAX_CHANGES && !replaces)) && unplaced.isEmpty() && !awaitsNewKey) {
        if (due) {
          declareEmptyTables();
        }
        List<Segment> segments = new ArrayList<>();
        for (Spool spool : spools.values()) {
          if (spool.finish()) {
            segments.add(spool);
          }
        }
        nextCutAt = System.nanoTime() + (segments.isEmpty() ? 0 : SHORTEST_GAP.toNanos());
        return segments;
      }
    }
    return List.of();
  }

  /** The offset after the last poll. For a snapshot it is empty until the snapshot is complete. */
  Map<String, ?> reached() {
    return reached;
  }

  boolean hadRows(String table) {
    return tablesWithRows.contains(table);
  }

  /** Lets the server forget the last poll's changes, and removes their files. */
  void acknowledge() throws IOException {
    if (lastResumable != null) {
      lastResumable.acknowledge();
      lastResumable = null;
    }
    removeSpools();
  }

  @Override
  public void close() throws IOException {
    engine.close();
    removeSpools();
  }

  private boolean accept(Engine.Event event) throws IOException {
    SourceRecord record = event.record();
    String table = EventJson.table(record);
    if (purpose != Purpose.STREAM && !EventJson.isSnapshotRow(record)) {
      if (isSnapshotOver(record.sourceOffset())) {
        reached = database.offsetAfterSnapshot(record.sourceOffset());
      }
      // MongoDB marks no end: its first change shows it, and the stream resumes after that change.
      if (table == null) {
        return false;
      }
    }
    if (table != null) {
      spool(table).add(json.of(record));
      tablesWithRows.add(table);
      if (purpose == Purpose.STREAM) {
        spool(table).noteTime(EventJson.millis(record));
      }
      unplaced.add(table);
      // The insert that follows may need the row that this deletes.
      awaitsNewKey = record.headers().lastWithName("__debezium.newkey") != null;
      String coordinate = purpose == Purpose.STREAM ? database.coordinateOfChange(record) : "";
      if (coordinate != null) {
        place(coordinate);
      }
    }
    Optional<Map<String, ?>> offset =
        purpose == Purpose.STREAM ? database.offsetAfter(record) : Optional.empty();
    if (offset.isPresent()) {
      reached = offset.get();
      lastResumable = event;
      if (!unplaced.isEmpty()) {
        place(database.coordinate(reached));
      }
    }
    return table != null;
  }

  private void declareEmptyTables() throws ConnectionLost, IOException {
    for (String table : toDeclare) {
      Optional<Shape> shape = hadRows(table) ? Optional.empty() : database.shape(table);
      if (shape.isPresent()) {
        addOwn(table, EventJson.columns(table, database.connector(), shape.get()));
        tablesWithRows.add(table);
      }
    }
  }

  private void addOwn(String table, EventJson.Text event) throws IOException {
    spool(table).add(event);
    spool(table).place("", "");
  }

  private static boolean isSnapshotOver(Map<String, ?> offset) {
    return Boolean.TRUE.equals(offset.get("snapshot_completed"))
        || (offset.get("snapshot") == null && offset.get("initsync") == null);
  }

  private void place(String coordinate) {
    for (String table : unplaced) {
      Checkpoint.Mirrored mirrored = checkpoint.tables().get(table);
      requireNonNull(spools.get(table)).place(coordinate, mirrored == null ? "" : mirrored.since());
    }
    unplaced.clear();
  }

  private Spool spool(String table) throws IOException {
    Spool spool = spools.get(table);
    if (spool == null) {
      spool =
          new Spool(
              url + "#" + table,
              keyPrefix + table,
              checkpoint.folder().resolve(spools.size() + SPOOL),
              nextPositions.getOrDefault(table, new ChangePosition("", 0)));
      spools.put(table, spool);
    }
    return spool;
  }

  private void removeSpools() throws IOException {
    for (Map.Entry<String, Spool> spool : spools.entrySet()) {
      nextPositions.put(spool.getKey(), spool.getValue().next());
      spool.getValue().close();
    }
    spools.clear();
  }
}
