package dev.tarn.engine.view;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.table.Names;
import dev.tarn.core.table.Storage;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.syntax.QueryTree;
import dev.tarn.engine.materialized.ViewDefinition.RefreshMode;
import dev.tarn.engine.query.Reads;
import dev.tarn.engine.relation.Relation;
import dev.tarn.engine.rollup.Sequence;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What a view's statement must satisfy, however the view is then stored. */
final class ViewRules {
  private static final String REFRESH_MODE = "refresh.mode";
  private static final Set<String> PURE_TABLE_FUNCTIONS =
      Set.of("range()", "generate_series()", "unnest()", "json_each()", "json_tree()");

  private ViewRules() {}

  static void checkClauses(ViewSpec spec) {
    if (spec.primaryKey().isEmpty()
        && (spec.sequenceColumn() != null || spec.storage() == Storage.KUDU)) {
      throw spec.refusal(
          "SEQUENCE COLUMN and STORED AS KUDU need a PRIMARY KEY, such as the grouping columns");
    }
    if (spec.step() <= 0) {
      throw spec.refusal("STEP SIZE must be at least 1, not " + spec.step());
    }
    if (refreshMode(spec) == RefreshMode.SEQUENCE && spec.sequenceColumn() == null) {
      throw spec.refusal("'refresh.mode' = 'sequence' needs a SEQUENCE COLUMN");
    }
    for (String property : spec.properties().keySet()) {
      if (property.startsWith("tarn.")) {
        throw spec.refusal("property " + property + " is Tarn's own");
      }
    }
  }

  static RefreshMode refreshMode(ViewSpec spec) {
    String mode = spec.properties().getOrDefault(REFRESH_MODE, "changes");
    return Stream.of(RefreshMode.values())
        .filter(known -> Names.same(known.name(), mode))
        .findAny()
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.INVALID_PROPERTY,
                    "'%s' of %s cannot be '%s': use changes, sequence or full",
                    REFRESH_MODE,
                    spec.name(),
                    mode));
  }

  static void checkQuery(ViewSpec spec, List<ResultColumn> outputs, Reads reads) {
    for (QueryTree tree : reads.trees()) {
      Optional<String> part = tree.volatilePart();
      if (part.isPresent()) {
        throw spec.refusal(
            part.get()
                + " is volatile, so a stored answer would not be the query's: use it in queries on the view instead");
      }
    }
    for (String other : reads.others()) {
      if (!PURE_TABLE_FUNCTIONS.contains(other)) {
        throw spec.refusal(
            "it reads " + other + ", whose changes Tarn cannot follow: read only tables and views");
      }
    }
    Set<String> names = new HashSet<>();
    String label = spec.sequenceColumn() == null ? "" : spec.sequenceColumn() + "_range";
    for (ResultColumn output : outputs) {
      if (!names.add(Names.fold(output.name())) || Names.same(output.name(), label)) {
        throw spec.refusal(
            "it would have two columns named " + output.name() + ": give one another name with AS");
      }
    }
  }

  /** These types do not come back from their text, which is how a finished result keeps them. */
  static void checkStorable(ViewSpec spec, List<ResultColumn> outputs) {
    for (ResultColumn output : outputs) {
      if (output.type().contains("VARIANT") || output.type().contains("UNION")) {
        throw spec.refusal(
            "column " + output.name() + " is of type " + output.type() + ": cast it to JSON");
      }
    }
  }

  static void checkSequence(ViewSpec spec, String name, List<Relation> bases) {
    List<ResultColumn> found =
        bases.stream()
            .flatMap(base -> base.columns().stream())
            .filter(column -> Names.same(column.name(), name))
            .toList();
    if (found.isEmpty()) {
      throw spec.refusal("SEQUENCE COLUMN " + name + " is not a column of its base table");
    }
    if (!found.stream().allMatch(column -> Sequence.accepts(column.type()))) {
      throw spec.refusal(
          "SEQUENCE COLUMN " + name + " must be a whole number, a decimal or a timestamp");
    }
  }
}
