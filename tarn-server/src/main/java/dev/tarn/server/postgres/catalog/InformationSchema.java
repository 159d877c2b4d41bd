package dev.tarn.server.postgres.catalog;

import static dev.tarn.engine.context.Outcome.row;
import static dev.tarn.server.postgres.catalog.Listing.DATABASE;

import dev.tarn.server.postgres.catalog.Listing.Field;
import dev.tarn.server.postgres.catalog.Listing.Relation;
import dev.tarn.server.postgres.type.PgType;
import dev.tarn.server.postgres.type.WireType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The SQL standard's description of the warehouse, with PostgreSQL's names for types. */
final class InformationSchema {
  private static final String TABLE = "table_catalog, table_schema, table_name, ";
  private static final String CONSTRAINT =
      "constraint_catalog, constraint_schema, constraint_name, " + TABLE;
  private static final Map<PgType, Integer> BITS =
      Map.of(
          PgType.INT2, 16, PgType.INT4, 32, PgType.INT8, 64, PgType.FLOAT4, 24, PgType.FLOAT8, 53);

  private InformationSchema() {}

  static Map<String, CatalogTable> tables() {
    Map<String, CatalogTable> tables = new HashMap<>(EmptyTables.inInformationSchema());
    tables.put(
        "schemata",
        new CatalogTable(
            "catalog_name, schema_name, schema_owner=tarn, default_character_set_name, sql_path",
            (listing, viewer) ->
                listing.schemas().keySet().stream().map(schema -> row(DATABASE, schema))));
    tables.put(
        "tables",
        new CatalogTable(
            TABLE + "table_type, is_insertable_into, is_typed=NO, commit_action",
            (listing, viewer) ->
                listing
                    .relations()
                    .map(
                        r ->
                            ofTable(
                                r, r.isTable() ? "BASE TABLE" : "VIEW", yesOrNo(r.isTable())))));
    tables.put(
        "views",
        new CatalogTable(
            TABLE + "view_definition, check_option=NONE, is_updatable=NO, is_insertable_into=NO",
            (listing, viewer) -> listing.views().map(view -> ofTable(view, listing.query(view)))));
    tables.put(
        "columns",
        new CatalogTable(
            TABLE
                + """
                column_name, ordinal_position INT, column_default, is_nullable, data_type, udt_name,
                numeric_precision INT, numeric_precision_radix INT, numeric_scale INT,
                datetime_precision INT, is_updatable, udt_catalog=tarn, udt_schema=pg_catalog,
                character_maximum_length INT, character_octet_length INT, interval_type,
                character_set_name, collation_name, domain_schema, domain_name, is_identity=NO,
                identity_generation, is_generated=NEVER, generation_expression
                """,
            (listing, viewer) -> listing.fields().map(InformationSchema::column)));
    tables.put(
        "table_constraints",
        new CatalogTable(
            CONSTRAINT
                + "constraint_type=PRIMARY KEY, is_deferrable=NO, initially_deferred=NO, enforced=YES",
            (listing, viewer) -> listing.keyed().map(table -> ofKey(table))));
    CatalogTable keyColumns =
        new CatalogTable(
            CONSTRAINT + "column_name, ordinal_position INT, position_in_unique_constraint INT",
            (listing, viewer) ->
                listing
                    .keyed()
                    .flatMap(
                        t ->
                            t.key().stream()
                                .map(name -> ofKey(t, name, t.key().indexOf(name) + 1))));
    tables.put("key_column_usage", keyColumns);
    tables.put("constraint_column_usage", keyColumns);
    return Map.copyOf(tables);
  }

  private static List<@Nullable Object> column(Field field) {
    WireType type = field.type();
    PgType scalar = type.isArray() ? PgType.TEXT : type.scalar();
    Integer precision = scalar == PgType.NUMERIC ? type.precision() : BITS.get(scalar);
    Integer scale = scalar == PgType.NUMERIC ? type.scale() : null;
    return ofTable(
        field.relation(),
        field.name(),
        field.position(),
        field.attribute().defaultValue(),
        yesOrNo(field.attribute().nullable()),
        type.isArray() ? "ARRAY" : scalar.sqlName(),
        (type.isArray() ? "_" : "") + type.scalar().catalogName(),
        precision,
        scalar.category() == 'N' ? Integer.valueOf(scalar == PgType.NUMERIC ? 10 : 2) : null,
        scalar.name().startsWith("INT") && precision != null ? Integer.valueOf(0) : scale,
        scalar.category() == 'D' ? Integer.valueOf(scalar == PgType.DATE ? 0 : 6) : null,
        yesOrNo(field.relation().isTable()));
  }

  private static List<@Nullable Object> ofTable(Relation table, @Nullable Object... cells) {
    List<@Nullable Object> row =
        new ArrayList<>(row(DATABASE, table.name().schema(), table.name().name()));
    row.addAll(row(cells));
    return row;
  }

  private static List<@Nullable Object> ofKey(Relation table, @Nullable Object... cells) {
    List<@Nullable Object> row =
        new ArrayList<>(row(DATABASE, table.name().schema(), table.keyName()));
    row.addAll(ofTable(table, cells));
    return row;
  }

  private static String yesOrNo(boolean truth) {
    return truth ? "YES" : "NO";
  }
}
