package dev.tarn.server.postgres.catalog;

import static java.util.stream.Collectors.joining;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.core.type.Values;
import dev.tarn.engine.Session;
import dev.tarn.engine.account.Accounts;
import dev.tarn.server.postgres.catalog.Listing.Relation;
import dev.tarn.server.postgres.sql.Words;
import dev.tarn.server.postgres.type.PgType;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * SQL that turns the numbers of the catalog's objects into facts about them, and names into
 * numbers.
 */
final class Lookups {
  private static final Map<String, Long> CATALOG_OIDS =
      Map.of(
          "pg_class",
          1259L,
          "pg_type",
          1247L,
          "pg_proc",
          1255L,
          "pg_namespace",
          2615L,
          "pg_database",
          1262L);

  private final Viewer viewer;
  private final Session session;

  Lookups(Viewer viewer, Session session) {
    this.viewer = viewer;
    this.session = session;
  }

  /**
   * A cast to {@code regclass} or its like. Such a value is a number that prints as a name. Here a
   * name gives the number, as comparisons need, and a column gives the name, as listings need.
   */
  Optional<String> cast(String operand, String type, boolean isColumn) {
    boolean toName = isColumn || operand.strip().matches("\\d+");
    return Optional.ofNullable(
        switch (type) {
          case "regclass" -> toName ? relationName(operand) : relationOid(operand, true);
          case "regtype" -> toName ? typeName(operand) : typeOid(operand);
          case "regnamespace" -> schemaCast(operand, toName);
          case "regrole" -> userName(operand);
          case "regproc" -> "replace(CAST(" + operand + " AS VARCHAR), 'pg_catalog.', '')";
          default -> null;
        });
  }

  /** The number of the table or view that a text names. */
  String relationOid(String name, boolean mustExist) {
    Map<String, Long> oids = new HashMap<>();
    for (Relation relation : read(listing -> listing.relations().toList())) {
      TableName own = relation.name();
      oids.put(own.schema() + "." + own.name(), relation.oid());
      if (isVisible(relation)) {
        oids.put(own.name(), relation.oid());
      }
    }
    Optional<String> written = Words.stringIn(name).map(text -> Names.fold(text).replace("\"", ""));
    if (written.isEmpty()) {
      return byName(name, oids);
    }
    String inCatalog = written.get().replaceFirst("^pg_catalog\\.", "");
    Long oid = oids.get(written.get());
    if (oid == null && PgCatalog.has(inCatalog)) {
      oid = CATALOG_OIDS.getOrDefault(inCatalog, Listing.hash(inCatalog));
    } else if (oid == null && inCatalog.matches("\\d{1,10}")) {
      oid = Long.valueOf(inCatalog);
    } else if (oid == null && mustExist) {
      throw new TarnException(
          ErrorCode.TABLE_NOT_FOUND, "There is no table or view %s", written.get());
    }
    return "CAST(" + oid + " AS BIGINT)";
  }

  String isVisible(String oid) {
    String visible =
        read(
            listing ->
                listing
                    .relations()
                    .filter(this::isVisible)
                    .map(relation -> relation.oid() + ", " + relation.indexOid() + ", ")
                    .collect(joining()));
    return number(oid) + " IN (" + visible + "0)";
  }

  String size(String relation) {
    String oid = Words.stringIn(relation).isPresent() ? relationOid(relation, true) : relation;
    return number(
        ofRelations(
            oid, Relation::oid, (listing, found) -> Long.toString(listing.size(found).bytes())));
  }

  String totalSize() {
    return number(read(l -> Long.toString(l.relations().mapToLong(r -> l.size(r).bytes()).sum())));
  }

  String viewDefinition(String view) {
    String oid = Words.stringIn(view).isPresent() ? relationOid(view, true) : view;
    return ofRelations(oid, Relation::oid, Listing::query);
  }

  String constraintDefinition(String oid) {
    return ofRelations(
        oid,
        Relation::constraintOid,
        (listing, table) -> "PRIMARY KEY (" + table.keyColumns() + ")");
  }

  /** The whole definition for column 0, and otherwise that column's name. */
  String indexDefinition(String oid, String column) {
    Map<Long, String> parts = new HashMap<>();
    for (Relation table : read(listing -> listing.keyed().toList())) {
      Stream<String> columns = table.key().stream().map(Listing::identifier);
      parts.put(
          table.indexOid(),
          Stream.concat(Stream.of(RelationTables.indexDefinition(table)), columns)
              .map(Values::quote)
              .collect(joining(", ", "[", "]")));
    }
    return parts.isEmpty()
        ? "CAST(NULL AS VARCHAR)"
        : map(parts, number(oid)) + "[" + number(column) + " + 1]";
  }

  String userName(String oid) {
    Map<Long, String> names = new HashMap<>(Map.of(Listing.OWNER_OID, Accounts.FIRST_USER));
    viewer.accounts().get().forEach(user -> names.put(Listing.userOid(user.name()), user.name()));
    return byNumber(oid, names);
  }

  static String typeName(String oid) {
    Map<Long, String> names = new HashMap<>();
    for (PgType type : PgType.values()) {
      names.put((long) type.oid(), type.sqlName());
      names.put((long) type.arrayOid(), type.sqlName() + "[]");
    }
    return byNumber(oid, names);
  }

  static String typeOid(String name) {
    return byName(name, typeOids());
  }

  private static Map<String, Long> typeOids() {
    Map<String, Long> oids = new HashMap<>();
    for (PgType type : PgType.values()) {
      oids.put(type.catalogName(), (long) type.oid());
      oids.put(type.sqlName(), (long) type.oid());
    }
    return oids;
  }

  private String schemaCast(String operand, boolean toName) {
    Map<String, Long> oids = read(Listing::schemas);
    return toName
        ? byNumber(
            operand,
            oids.entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getValue, Map.Entry::getKey)))
        : byName(operand, oids);
  }

  private String relationName(String oid) {
    Map<Long, String> names = new HashMap<>();
    for (Relation relation : read(listing -> listing.relations().toList())) {
      String schema = isVisible(relation) ? "" : Listing.identifier(relation.name().schema()) + ".";
      names.put(relation.oid(), schema + Listing.identifier(relation.name().name()));
      names.put(relation.indexOid(), schema + Listing.identifier(relation.keyName()));
    }
    return byNumber(oid, names);
  }

  private boolean isVisible(Relation relation) {
    return relation.name().schema().equals(viewer.schema().get());
  }

  private String ofRelations(
      String oid,
      Function<Relation, Long> key,
      BiFunction<Listing, Relation, @Nullable String> fact) {
    return read(
        listing -> {
          Map<Long, String> facts = new HashMap<>();
          listing
              .relations()
              .forEach(r -> facts.compute(key.apply(r), (same, none) -> fact.apply(listing, r)));
          return byNumber(oid, facts);
        });
  }

  private <T> T read(Function<Listing, T> reader) {
    return session.readInventory(inventory -> reader.apply(new Listing(inventory)));
  }

  private static String byNumber(String oid, Map<Long, String> texts) {
    Map<Long, String> quoted = new HashMap<>();
    texts.forEach((key, text) -> quoted.put(key, Values.quote(text)));
    return texts.isEmpty() ? "CAST(NULL AS VARCHAR)" : map(quoted, number(oid));
  }

  private static String byName(String name, Map<String, Long> oids) {
    Map<String, Long> quoted = new HashMap<>();
    oids.forEach((key, oid) -> quoted.put(Values.quote(key), oid));
    return number(map(quoted, "replace(lower(" + name + "), '\"', '')"));
  }

  private static String map(Map<?, ?> entries, String key) {
    return entries.entrySet().stream()
        .map(entry -> entry.getKey() + ": " + entry.getValue())
        .collect(joining(", ", "(MAP {", "})[" + key + "]"));
  }

  private static String number(String sql) {
    return "CAST(" + sql + " AS BIGINT)";
  }
}
