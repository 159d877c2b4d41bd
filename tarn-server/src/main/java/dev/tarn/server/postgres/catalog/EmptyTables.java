package dev.tarn.server.postgres.catalog;

import java.util.Map;
import java.util.stream.Collectors;

/** The catalogs of what Tarn does not have. Tools ask for them all the same. */
final class EmptyTables {
  private static final String PG_CATALOG =
      """
      pg_auth_members: roleid OID, member OID, grantor OID, admin_option BOOLEAN
      pg_available_extensions: name, default_version, installed_version, comment
      pg_cast: oid OID, castsource OID, casttarget OID, castfunc OID, castcontext, castmethod
      pg_collation: oid OID, collname, collnamespace OID, collprovider, collcollate, collctype
      pg_depend: classid OID, objid OID, objsubid INT, refclassid OID, refobjid OID, refobjsubid INT, deptype
      pg_description: objoid OID, classoid OID, objsubid INT, description
      pg_enum: oid OID, enumtypid OID, enumsortorder FLOAT, enumlabel
      pg_extension: oid OID, extname, extowner OID, extnamespace OID, extrelocatable BOOLEAN, extversion
      pg_foreign_server: oid OID, srvname, srvowner OID, srvfdw OID, srvoptions STRING[]
      pg_foreign_table: ftrelid OID, ftserver OID, ftoptions STRING[]
      pg_inherits: inhrelid OID, inhparent OID, inhseqno INT, inhdetachpending BOOLEAN
      pg_language: oid OID, lanname
      pg_matviews: schemaname, matviewname, matviewowner, ispopulated BOOLEAN, definition
      pg_opclass: oid OID, opcname, opcdefault BOOLEAN
      pg_partitioned_table: partrelid OID, partstrat, partnatts SMALLINT, partattrs SMALLINT[]
      pg_policy: oid OID, polname, polrelid OID, polcmd, polpermissive BOOLEAN, polroles OID[], polqual, \
      polwithcheck
      pg_proc: oid OID, proname, pronamespace OID, proowner OID, prolang OID, prokind, proretset BOOLEAN, \
      provolatile, pronargs SMALLINT, prorettype OID, proargtypes OID[], proallargtypes OID[], \
      proargmodes STRING[], proargnames STRING[], prosrc, proacl STRING[]
      pg_publication: oid OID, pubname, pubowner OID, puballtables BOOLEAN
      pg_publication_namespace: oid OID, pnpubid OID, pnnspid OID
      pg_publication_rel: oid OID, prpubid OID, prrelid OID, prqual, prattrs SMALLINT[]
      pg_range: rngtypid OID, rngsubtype OID, rngmultitypid OID
      pg_rewrite: oid OID, rulename, ev_class OID, ev_type, ev_enabled
      pg_sequence: seqrelid OID, seqtypid OID, seqstart BIGINT, seqincrement BIGINT, seqmax BIGINT, \
      seqmin BIGINT, seqcache BIGINT, seqcycle BOOLEAN
      pg_shdescription: objoid OID, classoid OID, description
      pg_statistic_ext: oid OID, stxrelid OID, stxname, stxnamespace OID, stxstattarget INT, \
      stxkeys SMALLINT[], stxkind STRING[]
      pg_trigger: oid OID, tgrelid OID, tgparentid OID, tgname, tgenabled, tgisinternal BOOLEAN, \
      tgconstraint OID
      """;

  private static final String INFORMATION_SCHEMA =
      """
      check_constraints: constraint_catalog, constraint_schema, constraint_name, check_clause
      parameters: specific_catalog, specific_schema, specific_name, ordinal_position INT, parameter_mode, \
      parameter_name, data_type
      referential_constraints: constraint_catalog, constraint_schema, constraint_name, \
      unique_constraint_catalog, unique_constraint_schema, unique_constraint_name, match_option, \
      update_rule, delete_rule
      routines: specific_catalog, specific_schema, specific_name, routine_catalog, routine_schema, \
      routine_name, routine_type, data_type
      sequences: sequence_catalog, sequence_schema, sequence_name, data_type
      triggers: trigger_catalog, trigger_schema, trigger_name, event_object_schema, event_object_table
      """;

  private EmptyTables() {}

  static Map<String, CatalogTable> inPgCatalog() {
    return read(PG_CATALOG);
  }

  static Map<String, CatalogTable> inInformationSchema() {
    return read(INFORMATION_SCHEMA);
  }

  private static Map<String, CatalogTable> read(String lines) {
    return lines
        .lines()
        .map(line -> line.split(": ", 2))
        .collect(Collectors.toMap(parts -> parts[0], parts -> CatalogTable.empty(parts[1])));
  }
}
