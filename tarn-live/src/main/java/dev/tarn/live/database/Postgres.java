package dev.tarn.live.database;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import dev.tarn.ingest.option.Option;
import dev.tarn.ingest.source.LiveContext;
import dev.tarn.live.database.Database.Purpose;
import dev.tarn.live.url.SourceUrl;
import dev.tarn.live.url.Tls;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.replication.LogSequenceNumber;

/** PostgreSQL 13 and later, through a publication and a slot that Tarn makes. */
public final class Postgres implements Database {
  private static final int PORT = 5432;
  private static final String SNAPSHOT_SLOT = "_snapshot";

  // A publication makes the server refuse updates and deletes in a table that has no replica
  // identity. The partitions of a table with a key have that key, also those that come later.
  private static final String TABLES =
      """
      WITH identified AS (
        SELECT oid FROM pg_class c WHERE relreplident = 'f' OR EXISTS (
          SELECT FROM pg_index WHERE indrelid = c.oid AND indimmediate AND indisvalid
            AND (relreplident = 'd' AND indisprimary OR relreplident = 'i' AND indisreplident)))
      SELECT n.nspname, c.relname,
        CASE WHEN c.relkind = 'p'
          THEN EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary AND indimmediate)
            AND NOT EXISTS (
              SELECT FROM pg_partition_tree(c.oid)
              WHERE isleaf AND relid::oid NOT IN (SELECT oid FROM identified))
          ELSE c.oid IN (SELECT oid FROM identified) END,
        c.relpersistence = 'p',
        has_table_privilege(c.oid, 'SELECT') AND pg_has_role(c.relowner, 'USAGE')
          AND NOT row_security_active(c.oid)
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition
        AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
      """;
  private static final String COLUMNS =
      """
      SELECT n.nspname || '.' || c.relname, attname,
        format_type(atttypid, CASE WHEN atttypid = 'varchar'::regtype THEN -1 ELSE atttypmod END),
        CASE WHEN attgenerated <> '' THEN 'PostgreSQL does not log generated columns'
          WHEN attndims > 1 THEN 'the connector reads only arrays of one dimension' END,
        atthasdef OR atthasmissing OR attidentity <> ''
      FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
        JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE attnum > 0 AND NOT attisdropped AND c.relkind IN ('r', 'p') AND n.nspname !~ '^pg_'
      """;

  private static final String SHAPE =
      """
      SELECT attname, CASE WHEN t.typtype = 'e' THEN 'text' ELSE format_type(atttypid, atttypmod) END,
        coalesce((SELECT array_position(indkey[0:indnkeyatts - 1], attnum) FROM pg_index
          WHERE indrelid = attrelid AND indisprimary), 0),
        (SELECT count(*) FROM pg_index WHERE indrelid = attrelid AND indisunique)
      FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
      WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
        AND attndims <= 1
      ORDER BY attnum
      """;

  private final SourceUrl url;
  private final LiveContext context;
  private final Map<String, String> credentials = new HashMap<>();
  private final Jdbc jdbc;
  private final Map<String, String> quotedNames = new HashMap<>();
  private final Set<String> leftOut = new HashSet<>();

  public Postgres(SourceUrl url, LiveContext context) {
    this.url = url;
    this.context = context;
    credentials.put(
        "user",
        url.user().isEmpty()
            ? context.variable("PGUSER").orElse(System.getProperty("user.name"))
            : url.user());
    credentials.put(
        "password",
        url.password().isEmpty() ? context.variable("PGPASSWORD").orElse("") : url.password());
    credentials.put(
        "connectTimeout", Long.toString(Math.max(1, context.options().adminTimeout().toSeconds())));
    Tls tls = Tls.of(url);
    if (tls.mode() != Tls.Mode.DEFAULT) {
      credentials.put("sslmode", Option.spelling(tls.mode()));
    }
    tls.authority().ifPresent(file -> credentials.put("sslrootcert", file.toString()));
    credentials.putAll(Tls.otherSettings(url));
    String address =
        "jdbc:postgresql://"
            + url.host()
            + ":"
            + url.port(PORT)
            + "/"
            + URLEncoder.encode(url.path(), StandardCharsets.UTF_8);
    this.jdbc = new Jdbc(url, new Driver(), address, credentials, context.options().adminTimeout());
  }

  @Override
  public String connector() {
    return "postgresql";
  }

  @Override
  public Optional<Shape> shape(String table) throws ConnectionLost {
    return Shape.of(jdbc.run(SHAPE, requireNonNull(quotedNames.get(table))), ColumnTypes::postgres);
  }

  @Override
  public Map<String, Columns> tables() throws ConnectionLost {
    checkServer();
    Map<String, Columns> tables = new TreeMap<>();
    for (List<String> row : jdbc.run(TABLES)) {
      String table = row.get(0) + "." + row.get(1);
      String quoted = Names.quote(row.get(0)) + "." + Names.quote(row.get(1));
      if (!context.options().include().matches(row.get(0), row.get(1))) {
        continue;
      }
      if (row.get(3).equals("f")) {
        context.notices().say("Leaving out " + table + ", which is unlogged.");
      } else if (row.get(2).equals("f")) {
        context
            .notices()
            .say(
                "Leaving out "
                    + table
                    + ": it has no replica identity, so publishing it would make PostgreSQL refuse its updates"
                    + " and deletes. To include it, add a primary key, or run ALTER TABLE "
                    + quoted
                    + " REPLICA IDENTITY FULL.");
      } else if (row.get(4).equals("f")) {
        throw refusal(
            credentials.get("user")
                + " must own "
                + table
                + " to publish it, and be able to read all of it: run GRANT owner_role TO "
                + Names.quote(requireNonNull(credentials.get("user")))
                + ", or pick other tables with --include");
      } else {
        tables.put(table, Columns.none());
        quotedNames.put(table, quoted);
      }
    }
    for (List<String> row : jdbc.run(COLUMNS)) {
      Columns columns = tables.get(row.get(0));
      String column = row.get(0) + "." + row.get(1);
      if (columns != null && !row.get(3).isEmpty()) {
        leftOut.add(column);
        context.notices().say("Leaving out " + column + ": " + row.get(3) + ".");
      } else if (columns != null) {
        columns.add(row.get(1) + " " + row.get(2), row.get(4).equals("t"));
      }
    }
    return tables;
  }

  @Override
  public Map<String, String> prepare(
      Purpose purpose, String name, Path folder, Set<String> tables, Set<String> selected)
      throws ConnectionLost {
    String slot = purpose == Purpose.LATER_SNAPSHOT ? name + SNAPSHOT_SLOT : name;
    if (purpose != Purpose.FIRST_SNAPSHOT
        && jdbc.run(
                "SELECT 1 FROM pg_replication_slots WHERE slot_name = ? AND wal_status IS DISTINCT FROM 'lost'",
                name)
            .isEmpty()) {
      throw refusal(
          "its replication slot "
              + name
              + " is gone, and with it the changes since the last run: add --from-start to take new snapshots");
    }
    if (purpose != Purpose.STREAM) {
      // Only a new slot gives a snapshot that ends exactly where its changes begin.
      dropSlot(slot);
    }
    publish(name, tables);
    Map<String, String> settings = Jdbc.connectorSettings(url, url.port(PORT), credentials);
    settings.put("connector.class", "io.debezium.connector.postgresql.PostgresConnector");
    settings.put("database.dbname", url.path());
    settings.put("plugin.name", "pgoutput");
    settings.put("slot.name", slot);
    settings.put("publication.name", name);
    settings.put("publication.autocreate.mode", "disabled");
    settings.put("table.include.list", Database.patterns(selected));
    settings.put("provide.transaction.metadata", "true");
    settings.put("include.unknown.datatypes", "true");
    settings.put("converters", "exact");
    settings.put("exact.type", PostgresValues.class.getName());
    settings.put(
        "exact." + PostgresValues.ENUM_ARRAYS,
        jdbc.run("SELECT typarray FROM pg_type WHERE typtype = 'e'").stream()
            .map(row -> row.get(0))
            .collect(joining(",")));
    // Otherwise a value that the connector cannot convert becomes NULL.
    settings.put("event.converting.failure.handling.mode", "fail");
    settings.put("interval.handling.mode", "string");
    settings.put("heartbeat.interval.ms", purpose == Purpose.STREAM ? "0" : "100");
    settings.put("status.update.interval.ms", "1000");
    if (!leftOut.isEmpty()) {
      settings.put("column.exclude.list", Database.patterns(leftOut));
    }
    return settings;
  }

  // The server would start where the slot stands, and say nothing of the gap.
  @Override
  public void checkResumable(String name, Map<String, ?> offset) throws ConnectionLost {
    if (!jdbc.run(
            "SELECT 1 FROM pg_replication_slots WHERE slot_name = ? AND confirmed_flush_lsn > ?::pg_lsn",
            name,
            LogSequenceNumber.valueOf(lsn(offset)).asString())
        .isEmpty()) {
      throw refusal(
          "its replication slot "
              + name
              + " has moved past this warehouse, which may be a restored copy, and the changes between are gone: add --from-start to take new snapshots");
    }
  }

  @Override
  public void release(String name, Map<String, ?> offset) throws ConnectionLost {
    dropSlot(name + SNAPSHOT_SLOT);
    if (!offset.isEmpty()) {
      String committed = LogSequenceNumber.valueOf(lsn(offset)).asString();
      jdbc.run(
          "SELECT pg_replication_slot_advance(slot_name, ?::pg_lsn) FROM pg_replication_slots"
              + " WHERE slot_name = ? AND NOT active AND confirmed_flush_lsn < ?::pg_lsn",
          committed,
          name,
          committed);
    }
  }

  @Override
  public void forget(String name) throws ConnectionLost {
    dropSlot(name + SNAPSHOT_SLOT);
    dropSlot(name);
    jdbc.run("DROP PUBLICATION IF EXISTS " + Names.quote(name));
  }

  /** Commits a message to the log, which also lets the slot move on while the tables are idle. */
  @Override
  public String now() throws ConnectionLost {
    String lsn = jdbc.run("SELECT pg_logical_emit_message(true, 'tarn', '')").get(0).get(0);
    return coordinate(Map.of("lsn", LogSequenceNumber.valueOf(lsn).asLong()));
  }

  @Override
  public String coordinate(Map<String, ?> offset) {
    return HexFormat.of().toHexDigits(lsn(offset));
  }

  /** Transactions arrive in the order of their commits, not in that of their changes. */
  @Override
  public @Nullable String coordinateOfChange(SourceRecord change) {
    return null;
  }

  /**
   * Keeps only the end of a commit. Given just that, Debezium passes on all that the server sends;
   * given more, it works out what to skip from positions that several changes can share.
   */
  @Override
  public Optional<Map<String, ?>> offsetAfter(SourceRecord record) {
    boolean commit =
        record.value() instanceof Struct event
            && event.schema().field("status") != null
            && event.get("status").equals("END");
    return commit ? Optional.of(offsetAfterSnapshot(record.sourceOffset())) : Optional.empty();
  }

  @Override
  public Map<String, ?> offsetAfterSnapshot(Map<String, ?> offset) {
    return Map.of("lsn", lsn(offset), "ts_usec", 0L);
  }

  @Override
  public void close() {
    jdbc.close();
  }

  private static long lsn(Map<String, ?> offset) {
    return ((Number) requireNonNull(offset.get("lsn"))).longValue();
  }

  private void checkServer() throws ConnectionLost {
    List<String> server =
        jdbc.run(
                "SELECT current_setting('server_version_num'), current_setting('wal_level'), rolsuper OR rolreplication"
                    + " OR EXISTS (SELECT FROM pg_roles r WHERE r.rolname = 'rds_replication' AND pg_has_role(r.oid, 'USAGE')),"
                    + " pg_is_in_recovery(), quote_ident(rolname) FROM pg_roles WHERE rolname = current_user")
            .get(0);
    if (Integer.parseInt(server.get(0)) < 130_000) {
      throw refusal("it is older than PostgreSQL 13: upgrade it");
    }
    if (!server.get(1).equals("logical")) {
      throw refusal(
          "its wal_level is "
              + server.get(1)
              + ": run ALTER SYSTEM SET wal_level = logical, and restart the server");
    }
    if (server.get(2).equals("f")) {
      throw refusal("the user may not replicate: run ALTER ROLE " + server.get(4) + " REPLICATION");
    }
    if (server.get(3).equals("t")) {
      throw refusal("it is a standby: name the primary");
    }
  }

  private void publish(String name, Set<String> tables) throws ConnectionLost {
    String members =
        tables.stream().map(table -> "ONLY " + quotedNames.get(table)).collect(joining(", "));
    jdbc.run(
        jdbc.run("SELECT 1 FROM pg_publication WHERE pubname = ?", name).isEmpty()
            ? "CREATE PUBLICATION "
                + Names.quote(name)
                + " FOR TABLE "
                + members
                + " WITH (publish_via_partition_root = true)"
            : "ALTER PUBLICATION " + Names.quote(name) + " SET TABLE " + members);
  }

  private void dropSlot(String slot) throws ConnectionLost {
    String active = "SELECT 1 FROM pg_replication_slots WHERE slot_name = ? AND active";
    // The server takes a moment to notice that a reader has gone.
    for (int tries = 0; !jdbc.run(active, slot).isEmpty(); tries++) {
      if (tries == 50) {
        throw new ConnectionLost("its replication slot " + slot + " is still in use", null);
      }
      jdbc.run("SELECT pg_sleep(0.1)");
    }
    jdbc.run(
        "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = ?",
        slot);
  }

  private TarnException refusal(String reason) {
    return Database.refusal(url, reason);
  }
}
