package dev.tarn.server.postgres.catalog;

import static dev.tarn.engine.context.Outcome.row;

import dev.tarn.engine.account.Account;
import dev.tarn.engine.account.Role;
import dev.tarn.server.postgres.type.PgType;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tables of {@code pg_catalog} that describe the server: its types, users and settings. */
final class ServerTables {
  private ServerTables() {}

  static Map<String, CatalogTable> tables() {
    return Map.of(
        "pg_type",
            new CatalogTable(
                """
                oid OID, typname, typlen SMALLINT, typcategory, typelem OID, typarray OID, typinput,
                typreceive, typnamespace OID=11, typowner OID=10, typbyval BOOLEAN=false, typtype=b,
                typispreferred BOOLEAN=false, typisdefined BOOLEAN=true, typdelim=,, typrelid OID=0,
                typalign=i, typstorage=p, typnotnull BOOLEAN=false, typbasetype OID=0, typtypmod INT=-1,
                typndims INT=0, typcollation OID=0, typdefault, typacl STRING[]
                """,
                (listing, viewer) ->
                    Stream.of(PgType.values()).flatMap(ServerTables::typeAndArray)),
        "pg_am",
            new CatalogTable(
                "oid OID, amname, amtype",
                (listing, viewer) ->
                    Stream.of(
                        row(RelationTables.HEAP_METHOD, "tarn", "t"),
                        row(RelationTables.BTREE_METHOD, "btree", "i"))),
        "pg_database",
            new CatalogTable(
                """
                oid OID, datname, datdba OID=10, encoding INT=6, datlocprovider=c,
                datistemplate BOOLEAN=false, datallowconn BOOLEAN=true, datconnlimit INT=-1,
                dattablespace OID=1663, datcollate=C, datctype=C.UTF-8, daticulocale, datacl STRING[]
                """,
                (listing, viewer) -> Stream.of(row(Listing.DATABASE_OID, Listing.DATABASE))),
        "pg_tablespace",
            new CatalogTable(
                "oid OID, spcname, spcowner OID=10, spcacl STRING[], spcoptions STRING[]",
                (listing, viewer) -> Stream.of(row(1663L, "pg_default"))),
        "pg_roles",
            new CatalogTable(
                """
                oid OID, rolname, rolsuper BOOLEAN, rolcreaterole BOOLEAN, rolinherit BOOLEAN=true,
                rolcreatedb BOOLEAN=false, rolcanlogin BOOLEAN=true, rolreplication BOOLEAN=false,
                rolconnlimit INT=-1, rolpassword=********, rolvaliduntil TIMESTAMPTZ,
                rolbypassrls BOOLEAN=false, rolconfig STRING[]
                """,
                (listing, viewer) ->
                    users(viewer)
                        .map(
                            user ->
                                row(
                                    Listing.userOid(user.name()),
                                    user.name(),
                                    isAdmin(user),
                                    isAdmin(user)))),
        "pg_user",
            new CatalogTable(
                "usename, usesysid OID, usesuper BOOLEAN, usecreatedb BOOLEAN=false, userepl BOOLEAN=false",
                (listing, viewer) ->
                    users(viewer)
                        .map(
                            user -> row(user.name(), Listing.userOid(user.name()), isAdmin(user)))),
        "pg_settings",
            new CatalogTable(
                "name, setting, unit, category, short_desc, context=user, vartype=string, source=default",
                (listing, viewer) ->
                    viewer.settings().get().entrySet().stream()
                        .map(s -> row(s.getKey(), s.getValue()))),
        "pg_timezone_names",
            new CatalogTable(
                "name",
                (listing, viewer) ->
                    ZoneId.getAvailableZoneIds().stream().sorted().map(zone -> row(zone))));
  }

  private static Stream<List<@Nullable Object>> typeAndArray(PgType type) {
    String name = type.catalogName();
    long oid = type.oid();
    long array = type.arrayOid();
    return Stream.of(
        row(
            oid,
            name,
            type.length(),
            String.valueOf(type.category()),
            0L,
            array,
            name + "in",
            name + "recv"),
        row(array, "_" + name, -1, "A", oid, 0L, "array_in", "array_recv"));
  }

  private static Stream<Account> users(Viewer viewer) {
    return viewer.accounts().get().stream();
  }

  private static boolean isAdmin(Account user) {
    return user.role() == Role.ADMIN;
  }
}
