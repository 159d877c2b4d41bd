package dev.tarn.server.postgres.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.tarn.core.table.Names;
import dev.tarn.core.table.TableName;
import dev.tarn.engine.account.Accounts;
import dev.tarn.engine.statement.ObjectKind;
import dev.tarn.engine.system.Inventory;
import dev.tarn.engine.system.Inventory.Attribute;
import dev.tarn.server.postgres.type.WireType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** The warehouse's schemas, tables and views, with the numbers that PostgreSQL would give them. */
final class Listing {
  static final String DATABASE = "tarn";
  static final long DATABASE_OID = 5;
  static final long CATALOG_OID = 11;
  static final long OWNER_OID = 10;

  private static final long FIRST_OID = 16_384;
  private static final Map<String, Long> FIXED_SCHEMAS =
      Map.of("pg_catalog", CATALOG_OID, "public", 2200L, "information_schema", 13_000L);

  private final Inventory inventory;
  private final List<Relation> relations = new ArrayList<>();
  private final Map<String, Long> schemas = new TreeMap<>(FIXED_SCHEMAS);
  private final Set<Long> taken = new HashSet<>();

  /**
   * A table or a view. Analytical views pass for plain ones, which every tool lists.
   *
   * @param key the names of its key's columns
   */
  record Relation(long oid, TableName name, long schemaOid, ObjectKind kind, List<String> key) {
    boolean isTable() {
      return kind == ObjectKind.TABLE;
    }

    long indexOid() {
      return oid + 1;
    }

    long constraintOid() {
      return oid + 2;
    }

    String keyName() {
      return name.name() + "_pkey";
    }

    String keyColumns() {
      return key.stream().map(Listing::identifier).collect(joining(", "));
    }

    String qualified() {
      return identifier(name.schema()) + "." + identifier(name.name());
    }
  }

  /** A column, at a position that counts from 1. */
  record Field(Relation relation, int position, Attribute attribute) {
    String name() {
      return attribute.column().name();
    }

    WireType type() {
      return WireType.carrying(attribute.column().type());
    }
  }

  Listing(Inventory inventory) {
    this.inventory = inventory;
    inventory.schemas().forEach(schema -> schemas.computeIfAbsent(schema, this::number));
    for (Inventory.Entry entry : inventory.entries()) {
      TableName name = entry.name();
      long schema = schemas.computeIfAbsent(name.schema(), this::number);
      relations.add(
          new Relation(number(name.quoted()), name, schema, entry.kind(), inventory.key(name)));
    }
  }

  Map<String, Long> schemas() {
    return schemas;
  }

  Stream<Relation> relations() {
    return relations.stream();
  }

  Stream<Relation> tables() {
    return relations().filter(Relation::isTable);
  }

  Stream<Relation> views() {
    return relations().filter(relation -> !relation.isTable());
  }

  Stream<Relation> keyed() {
    return relations().filter(relation -> !relation.key.isEmpty());
  }

  Stream<Field> fields() {
    return relations().flatMap(this::fields);
  }

  Stream<Field> fields(Relation relation) {
    List<Attribute> attributes = inventory.attributes(relation.name);
    return IntStream.range(0, attributes.size())
        .mapToObj(i -> new Field(relation, i + 1, attributes.get(i)));
  }

  /** The key's columns, in its order. */
  List<Field> key(Relation relation) {
    List<Field> fields = fields(relation).toList();
    return relation.key.stream()
        .flatMap(name -> fields.stream().filter(field -> field.name().equals(name)))
        .toList();
  }

  @Nullable String query(Relation relation) {
    return inventory.query(relation.name).orElse(null);
  }

  Inventory.Size size(Relation relation) {
    return inventory.size(relation.name).orElse(new Inventory.Size(0, 0));
  }

  static long userOid(String name) {
    return name.equals(Accounts.FIRST_USER) ? OWNER_OID : hash("user " + name);
  }

  /** A name as {@code quote_ident} writes it. */
  static String identifier(String name) {
    return name.matches("[a-z_][a-z0-9_]*") ? name : Names.quote(name);
  }

  /** Follows from the name, so it is the same in every query, and leaves room for a table's key. */
  static long hash(String name) {
    CRC32 checksum = new CRC32();
    checksum.update(name.getBytes(UTF_8));
    return FIRST_OID + (checksum.getValue() >>> 4 << 2);
  }

  private long number(String name) {
    long oid = hash(name);
    while (!taken.add(oid)) {
      oid += 4;
    }
    return oid;
  }
}
