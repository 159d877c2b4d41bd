package dev.tarn.embedded.jdbc;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.RowIdLifetime;
import java.util.Optional;
import java.util.Set;

/** The answers of {@link DatabaseMetaData} that are the same for every warehouse. */
final class Capabilities {
  private static final String VERSION = TarnDriver.MAJOR_VERSION + "." + TarnDriver.MINOR_VERSION;
  private static final String FOREIGN_KEYS =
      "PKTABLE_CAT PKTABLE_SCHEM PKTABLE_NAME PKCOLUMN_NAME FKTABLE_CAT FKTABLE_SCHEM FKTABLE_NAME FKCOLUMN_NAME"
          + " KEY_SEQ# UPDATE_RULE# DELETE_RULE# FK_NAME PK_NAME DEFERRABILITY#";

  private static final Set<String> TRUE =
      Set.of(
          """
          allTablesAreSelectable isCatalogAtStart nullPlusNonNullIsNull nullsAreSortedAtEnd
          storesLowerCaseIdentifiers storesLowerCaseQuotedIdentifiers supportsANSI92EntryLevelSQL
          supportsAlterTableWithAddColumn supportsAlterTableWithDropColumn supportsBatchUpdates
          supportsCatalogsInDataManipulation supportsColumnAliasing supportsCorrelatedSubqueries
          supportsExpressionsInOrderBy supportsFullOuterJoins supportsGroupBy supportsGroupByBeyondSelect
          supportsGroupByUnrelated supportsLikeEscapeClause supportsLimitedOuterJoins supportsMinimumSQLGrammar
          supportsNonNullableColumns supportsOpenCursorsAcrossCommit supportsOpenCursorsAcrossRollback
          supportsOpenStatementsAcrossCommit supportsOpenStatementsAcrossRollback supportsOrderByUnrelated
          supportsOuterJoins supportsSchemasInDataManipulation supportsSchemasInTableDefinitions
          supportsSubqueriesInComparisons supportsSubqueriesInExists supportsSubqueriesInIns
          supportsSubqueriesInQuantifieds supportsTableCorrelationNames supportsUnion supportsUnionAll
          usesLocalFilePerTable usesLocalFiles
          """
              .split("\\s+"));

  private Capabilities() {}

  /** What is not listed is not supported, has no limit, or is empty. */
  static Object answer(Method method) {
    return switch (method.getName()) {
      case "getDatabaseProductName", "getDriverName" -> "Tarn";
      case "getDatabaseProductVersion", "getDriverVersion" -> VERSION;
      case "getDatabaseMajorVersion", "getDriverMajorVersion" -> TarnDriver.MAJOR_VERSION;
      case "getDatabaseMinorVersion", "getDriverMinorVersion" -> TarnDriver.MINOR_VERSION;
      case "getJDBCMajorVersion" -> 4;
      case "getJDBCMinorVersion" -> 2;
      case "getIdentifierQuoteString" -> "\"";
      case "getSearchStringEscape" -> "\\";
      case "getCatalogSeparator" -> ".";
      case "getCatalogTerm" -> "database";
      case "getSchemaTerm" -> "schema";
      case "getSQLKeywords" ->
          "ANALYTICAL,ILIKE,LIMIT,OFFSET,OPTIMIZE,PIVOT,QUALIFY,REFRESH,UPSERT,VACUUM";
      case "getDefaultTransactionIsolation" -> Connection.TRANSACTION_READ_COMMITTED;
      case "getResultSetHoldability" -> ResultSet.HOLD_CURSORS_OVER_COMMIT;
      case "getSQLStateType" -> DatabaseMetaData.sqlStateSQL;
      case "getRowIdLifetime" -> RowIdLifetime.ROWID_UNSUPPORTED;
      default ->
          switch (method.getReturnType().getName()) {
            case "boolean" -> TRUE.contains(method.getName());
            case "int" -> 0;
            case "long" -> 0L;
            default -> "";
          };
    };
  }

  /** The columns of a list of things that Tarn does not have. */
  static Optional<String> columnsOfNothing(String method) {
    return Optional.ofNullable(
        switch (method) {
          case "getImportedKeys", "getExportedKeys", "getCrossReference" -> FOREIGN_KEYS;
          case "getProcedures" ->
              "PROCEDURE_CAT PROCEDURE_SCHEM PROCEDURE_NAME R1 R2 R3 REMARKS PROCEDURE_TYPE# SPECIFIC_NAME";
          case "getFunctions" ->
              "FUNCTION_CAT FUNCTION_SCHEM FUNCTION_NAME REMARKS FUNCTION_TYPE# SPECIFIC_NAME";
          case "getUDTs" ->
              "TYPE_CAT TYPE_SCHEM TYPE_NAME CLASS_NAME DATA_TYPE# REMARKS BASE_TYPE#";
          case "getSuperTables" -> "TABLE_CAT TABLE_SCHEM TABLE_NAME SUPERTABLE_NAME";
          case "getTablePrivileges" ->
              "TABLE_CAT TABLE_SCHEM TABLE_NAME GRANTOR GRANTEE PRIVILEGE IS_GRANTABLE";
          case "getVersionColumns" ->
              "SCOPE# COLUMN_NAME DATA_TYPE# TYPE_NAME COLUMN_SIZE# BUFFER_LENGTH# DECIMAL_DIGITS# PSEUDO_COLUMN#";
          case "getClientInfoProperties" -> "NAME MAX_LEN# DEFAULT_VALUE DESCRIPTION";
          default -> null;
        });
  }
}
