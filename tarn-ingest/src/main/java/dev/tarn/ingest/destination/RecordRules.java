package dev.tarn.ingest.destination;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.ingest.changelog.Action;
import dev.tarn.ingest.changelog.Change;
import dev.tarn.ingest.changelog.SourceTable;
import dev.tarn.ingest.expression.Expression;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.record.FieldPath;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.RecordException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a change must meet to be let in: required fields, preconditions and a known operation. */
final class RecordRules {
  private final IngestOptions options;
  private final List<Expression> preconditions;
  private final Map<SourceTable, Boolean> included = new HashMap<>();

  RecordRules(IngestOptions options) {
    this.options = options;
    this.preconditions =
        options.preconditions().stream()
            .map(text -> Expression.isExpression(text) ? text : "${" + text + "}")
            .map(text -> new Expression(text, options.parameters()))
            .toList();
  }

  /** Whether {@code --include} picks the change's source table. */
  boolean includes(Change change) {
    SourceTable source = change.table();
    return source == null
        || options.include().isEmpty()
        || included.computeIfAbsent(
            source, table -> options.include().matches(table.namespace(), table.name()));
  }

  /** Returns false for a change that is to be discarded, and fails for one that is an error. */
  boolean admit(Change change) {
    if (change.action() == Action.TRUNCATE || change.action() == Action.DEFINE) {
      return true;
    }
    if (!options.requiredFields().isEmpty()) {
      checkRequiredFields(change);
    }
    if (!preconditions.isEmpty()) {
      checkPreconditions(change);
    }
    if (change.action() != Action.UNSUPPORTED) {
      return true;
    }
    if (options.onUnsupported() == IngestOptions.OnUnsupported.DISCARD) {
      return false;
    }
    if (options.onUnsupported() == IngestOptions.OnUnsupported.ERROR
        || !change.record().is(change.row(), NodeKind.OBJECT)) {
      throw new RecordException(
          ErrorCode.UNSUPPORTED_OPERATION,
          "The operation %s is not an insert, update, upsert or delete: see --unsupported-operation",
          change.unsupportedOperation());
    }
    change.useDefaultOperation();
    return true;
  }

  private void checkRequiredFields(Change change) {
    List<String> missing =
        options.requiredFields().stream()
            .filter(path -> change.find(path) == InputRecord.NONE)
            .map(FieldPath::toString)
            .toList();
    if (!missing.isEmpty()) {
      throw new RecordException(
          ErrorCode.MISSING_FIELD,
          "The record lacks the required field %s",
          String.join(", ", missing));
    }
  }

  private void checkPreconditions(Change change) {
    List<String> failures = new ArrayList<>();
    for (Expression precondition : preconditions) {
      try {
        if (!String.valueOf(precondition.evaluate(change)).equalsIgnoreCase("true")) {
          failures.add("The record does not meet the precondition " + precondition);
        }
      } catch (RecordException e) {
        failures.add(e.getMessage());
      }
    }
    if (!failures.isEmpty()) {
      throw new RecordException(ErrorCode.PRECONDITION_FAILED, "%s", String.join(". ", failures));
    }
  }
}
