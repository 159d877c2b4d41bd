package dev.tarn.server.postgres.catalog;

import static dev.tarn.engine.context.Outcome.row;

import dev.tarn.server.postgres.catalog.Listing.Field;
import dev.tarn.server.postgres.catalog.Listing.Relation;
import dev.tarn.server.postgres.type.WireType;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tables of {@code pg_catalog} that describe the warehouse. A key appears as an index too. */
final class RelationTables {
  static final long HEAP_METHOD = 2;
  static final long BTREE_METHOD = 403;

  private RelationTables() {}

  static Map<String, CatalogTable> tables() {
    Map<String, CatalogTable> tables = new HashMap<>();
    tables.put(
        "pg_namespace",
        new CatalogTable(
            "oid OID, nspname, nspowner OID=10, nspacl STRING[]",
            (listing, viewer) ->
                listing.schemas().entrySet().stream().map(s -> row(s.getValue(), s.getKey()))));
    tables.put(
        "pg_class",
        new CatalogTable(
            """
            oid OID, relname, relnamespace OID, relkind, relam OID, relhasindex BOOLEAN,
            reltype OID=0, reloftype OID=0, relowner OID=10, relfilenode OID=0, reltablespace OID=0,
            relpages INT=0, reltuples FLOAT=-1, relallvisible INT=0, reltoastrelid OID=0,
            relisshared BOOLEAN=false, relpersistence=p, relchecks SMALLINT=0, relhasrules BOOLEAN=false,
            relhastriggers BOOLEAN=false, relhassubclass BOOLEAN=false, relrowsecurity BOOLEAN=false,
            relforcerowsecurity BOOLEAN=false, relispopulated BOOLEAN=true, relreplident=d,
            relispartition BOOLEAN=false, relacl STRING[], reloptions STRING[], relpartbound
            """,
            (listing, viewer) -> listing.relations().flatMap(RelationTables::classes)));
    tables.put(
        "pg_attribute",
        new CatalogTable(
            """
            attrelid OID, attname, attnum SMALLINT, atttypid OID, attlen SMALLINT, atttypmod INT,
            attndims INT, attnotnull BOOLEAN, atthasdef BOOLEAN, attstattarget INT=-1,
            attbyval BOOLEAN=false, attalign=i, attstorage=p, attcompression=,
            atthasmissing BOOLEAN=false, attidentity=, attgenerated=, attisdropped BOOLEAN=false,
            attislocal BOOLEAN=true, attinhcount INT=0, attcollation OID=0, attacl STRING[],
            attoptions STRING[], attfdwoptions STRING[]
            """,
            (listing, viewer) ->
                Stream.concat(
                    listing
                        .fields()
                        .map(field -> attribute(field.relation().oid(), field.position(), field)),
                    listing.keyed().flatMap(table -> indexAttributes(table, listing.key(table))))));
    tables.put(
        "pg_attrdef",
        new CatalogTable(
            "adrelid OID, adnum SMALLINT, adbin, oid OID=0",
            (listing, viewer) ->
                listing
                    .fields()
                    .filter(field -> field.attribute().defaultValue() != null)
                    .map(
                        f -> row(f.relation().oid(), f.position(), f.attribute().defaultValue()))));
    tables.put(
        "pg_index",
        new CatalogTable(
            """
            indexrelid OID, indrelid OID, indnatts SMALLINT, indnkeyatts SMALLINT, indkey SMALLINT[],
            indoption SMALLINT[], indisunique BOOLEAN=true, indnullsnotdistinct BOOLEAN=false,
            indisprimary BOOLEAN=true, indisexclusion BOOLEAN=false, indimmediate BOOLEAN=true,
            indisclustered BOOLEAN=false, indisvalid BOOLEAN=true, indisready BOOLEAN=true,
            indislive BOOLEAN=true, indisreplident BOOLEAN=false, indcollation OID[], indclass OID[],
            indexprs, indpred
            """,
            (listing, viewer) ->
                listing.keyed().map(table -> index(table, positions(listing, table)))));
    tables.put(
        "pg_constraint",
        new CatalogTable(
            """
            oid OID, conname, connamespace OID, conrelid OID, conindid OID, conkey SMALLINT[], contype=p,
            condeferrable BOOLEAN=false, condeferred BOOLEAN=false, convalidated BOOLEAN=true,
            contypid OID=0, conparentid OID=0, confrelid OID=0, confupdtype=, confdeltype=,
            confmatchtype=, conislocal BOOLEAN=true, coninhcount INT=0, connoinherit BOOLEAN=true,
            confkey SMALLINT[], conbin
            """,
            (listing, viewer) ->
                listing
                    .keyed()
                    .map(
                        t ->
                            row(
                                t.constraintOid(),
                                t.keyName(),
                                t.schemaOid(),
                                t.oid(),
                                t.indexOid(),
                                positions(listing, t)))));
    tables.putAll(views());
    return tables;
  }

  private static Map<String, CatalogTable> views() {
    CatalogTable statistics =
        new CatalogTable(
            """
            relid OID, schemaname, relname, n_live_tup BIGINT, n_dead_tup BIGINT, seq_scan BIGINT,
            n_tup_ins BIGINT, n_tup_upd BIGINT, n_tup_del BIGINT, last_vacuum TIMESTAMPTZ,
            last_analyze TIMESTAMPTZ
            """,
            (listing, viewer) ->
                listing
                    .tables()
                    .map(
                        t ->
                            row(
                                t.oid(),
                                t.name().schema(),
                                t.name().name(),
                                listing.size(t).rows())));
    return Map.of(
        "pg_stat_user_tables", statistics,
        "pg_stat_all_tables", statistics,
        "pg_tables",
            new CatalogTable(
                """
                schemaname, tablename, hasindexes BOOLEAN, tableowner=tarn, tablespace,
                hasrules BOOLEAN=false, hastriggers BOOLEAN=false, rowsecurity BOOLEAN=false
                """,
                (listing, viewer) ->
                    listing
                        .tables()
                        .map(t -> row(t.name().schema(), t.name().name(), !t.key().isEmpty()))),
        "pg_views",
            new CatalogTable(
                "schemaname, viewname, definition, viewowner=tarn",
                (listing, viewer) ->
                    listing
                        .views()
                        .map(
                            view ->
                                row(
                                    view.name().schema(),
                                    view.name().name(),
                                    listing.query(view)))),
        "pg_indexes",
            new CatalogTable(
                "schemaname, tablename, indexname, indexdef, tablespace",
                (listing, viewer) ->
                    listing
                        .keyed()
                        .map(
                            t ->
                                row(
                                    t.name().schema(),
                                    t.name().name(),
                                    t.keyName(),
                                    indexDefinition(t)))));
  }

  static String indexDefinition(Relation table) {
    return "CREATE UNIQUE INDEX "
        + Listing.identifier(table.keyName())
        + (" ON " + table.qualified())
        + (" USING btree (" + table.keyColumns() + ")");
  }

  private static Stream<List<@Nullable Object>> classes(Relation relation) {
    boolean table = relation.isTable();
    boolean keyed = !relation.key().isEmpty();
    long schema = relation.schemaOid();
    List<@Nullable Object> own =
        row(
            relation.oid(),
            relation.name().name(),
            schema,
            table ? "r" : "v",
            table ? HEAP_METHOD : 0L,
            keyed);
    return keyed
        ? Stream.of(
            own, row(relation.indexOid(), relation.keyName(), schema, "i", BTREE_METHOD, false))
        : Stream.of(own);
  }

  private static List<@Nullable Object> attribute(long owner, int position, Field field) {
    WireType type = field.type();
    return row(
        owner,
        field.name(),
        position,
        (long) type.oid(),
        type.length(),
        type.modifier(),
        type.isArray() ? 1 : 0,
        !field.attribute().nullable(),
        field.attribute().defaultValue() != null);
  }

  private static Stream<List<@Nullable Object>> indexAttributes(Relation table, List<Field> key) {
    return IntStream.range(0, key.size())
        .mapToObj(i -> attribute(table.indexOid(), i + 1, key.get(i)));
  }

  private static List<@Nullable Object> index(Relation table, List<Integer> key) {
    return row(
        table.indexOid(),
        table.oid(),
        key.size(),
        key.size(),
        key,
        Collections.nCopies(key.size(), 0));
  }

  private static List<Integer> positions(Listing listing, Relation table) {
    return listing.key(table).stream().map(Field::position).toList();
  }
}
