package dev.tarn.core.error;

/** The stable name of a failure. Scripts match on these, so a name is never changed or reused. */
public enum ErrorCode {
  // Statements
  SYNTAX_ERROR,
  INVALID_QUERY,
  QUERY_FAILED,
  CANCELLED,
  OUT_OF_MEMORY,
  NOT_SUPPORTED,
  INVALID_SETTING,

  // Definitions
  ALREADY_EXISTS,
  SCHEMA_NOT_FOUND,
  TABLE_NOT_FOUND,
  COLUMN_NOT_FOUND,
  INVALID_DEFINITION,
  INVALID_PROPERTY,
  OBJECT_IN_USE,

  // Analytical views
  VIEW_NOT_FOUND,
  INVALID_VIEW,
  VIEW_NOT_REFRESHED,

  // Rows
  DUPLICATE_KEY,
  KEY_NOT_FOUND,
  NULL_NOT_ALLOWED,
  NO_RANGE_PARTITION,
  APPEND_ONLY,
  INVALID_VALUE,
  VALUE_OUT_OF_RANGE,

  // Input
  INVALID_INPUT,
  MALFORMED_RECORD,

  // Storage
  VERSION_NOT_FOUND,
  TABLE_LOCKED,
  COMMIT_CONFLICT,
  COMMIT_UNKNOWN,
  STORAGE_FAILED,
  UNSUPPORTED_FORMAT,

  // A fault in Tarn itself
  INTERNAL
}
