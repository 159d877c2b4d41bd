package dev.tarn.engine.view;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.scan.Scan;
import dev.tarn.core.table.Column;
import dev.tarn.core.table.Derivation;
import dev.tarn.core.table.Partitioning;
import dev.tarn.core.table.Partitioning.HashLevel;
import dev.tarn.core.table.Partitioning.RangeLevel;
import dev.tarn.core.table.Partitioning.RangePartition;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.ResultColumn;
import dev.tarn.duckdb.syntax.NotUnderstood;
import dev.tarn.duckdb.syntax.SqlParser;
import dev.tarn.engine.block.Block;
import dev.tarn.engine.block.BlockCatalog;
import dev.tarn.engine.block.BlockReader;
import dev.tarn.engine.materialized.ResultLayout;
import dev.tarn.engine.materialized.ViewDefinition;
import dev.tarn.engine.materialized.ViewDefinition.Base;
import dev.tarn.engine.materialized.ViewDefinition.BaseColumn;
import dev.tarn.engine.materialized.ViewDefinition.Inlined;
import dev.tarn.engine.materialized.ViewDefinition.Output;
import dev.tarn.engine.materialized.ViewDefinition.RefreshMode;
import dev.tarn.engine.materialized.ViewPlan;
import dev.tarn.engine.materialized.ViewVersion;
import dev.tarn.engine.query.QueryRunner;
import dev.tarn.engine.query.Reads;
import dev.tarn.engine.relation.Relation;
import dev.tarn.engine.relation.Snapshot;
import dev.tarn.engine.rollup.StateLayout;
import dev.tarn.engine.routing.Router;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Works out the table that will hold a new view. */
final class ViewCreation {
  private final ViewSpec spec;
  private final Router.Context context;
  private final Snapshot snapshot;
  private final String schema;
  private final List<ResultColumn> outputs;
  private final Reads reads;
  private final List<Relation> bases;
  private final ZoneUse zones;
  private @Nullable String fullRefreshReason;

  ViewCreation(ViewSpec spec, QueryRunner runner, Snapshot snapshot) {
    this.spec = spec;
    this.context = runner.context();
    this.snapshot = snapshot;
    this.schema = runner.settings().schema();
    this.zones = new ZoneUse(context.oracle());
    ViewRules.checkClauses(spec);
    context.duck().parser().tree(spec.query());
    QueryRunner.Description query = runner.describe(snapshot, spec.query(), schema);
    this.outputs = query.columns();
    this.reads = query.reads();
    this.bases =
        reads.tables().stream().map(table -> context.catalog().relation(snapshot, table)).toList();
    ViewRules.checkQuery(spec, outputs, reads);
    if (spec.sequenceColumn() != null) {
      ViewRules.checkSequence(spec, spec.sequenceColumn(), bases);
    }
  }

  TableDefinition table() {
    ViewPlan plan = plan();
    ViewKey key = ViewKey.of(spec, outputs, plan, name -> base(name).key());
    ResultLayout result = new ResultLayout(outputs);
    if (plan == null) {
      ViewRules.checkStorable(spec, outputs);
    }
    IntFunction<String> storedName =
        plan == null
            ? output -> result.columns().get(output).name()
            : output ->
                requireNonNull(plan.layout().key(plan.output(output).orElseThrow()))
                    .column()
                    .name();

    ViewDefinition definition =
        new ViewDefinition(
            spec.statement(),
            spec.query(),
            schema,
            context.duck().timeZone(),
            plan == null || zones.inStates(plan.block()),
            spec.storage(),
            ViewRules.refreshMode(spec),
            spec.sequenceColumn(),
            spec.step(),
            outputs.stream().map(column -> new Output(column.name(), column.type())).toList(),
            bases.stream()
                .filter(base -> plan == null || plan.reads(base.table().name()))
                .map(base -> record(base, plan))
                .toList(),
            reads.plainViews().stream().map(Inlined::of).toList(),
            key.proven() ? List.of() : key.outputs(),
            plan == null ? null : plan.fingerprint(),
            fullRefreshReason);
    Map<String, String> properties = new HashMap<>(spec.properties());
    properties.putAll(definition.properties());
    if (plan != null) {
      properties.putAll(OutsideReading.properties(spec.name(), plan, outputs, context.oracle()));
    }
    properties.put(Derivation.DERIVED, "true");
    if (plan != null && plan.layout().sequence() != null) {
      properties.put(Derivation.SEGMENT_COLUMN, StateLayout.RANGE);
    }
    if (spec.hashLevels().isEmpty()) {
      // Most views are small, and each file costs every routed query something.
      properties.putIfAbsent("bucket.num", "1");
    }
    return new TableDefinition(
        plan == null
            ? result.schema(key.outputs(), !spec.primaryKey().isEmpty())
            : plan.layout().schema(),
        partitioning(key, storedName),
        spec.storage(),
        properties);
  }

  /** Null if the view must store its finished result. */
  private @Nullable ViewPlan plan() {
    try {
      SqlParser parser = context.duck().parser();
      BlockCatalog names = context.catalog().names(snapshot);
      Block block =
          BlockReader.read(
              parser.tree(spec.query()).select(), schema, names, parser, context.oracle());
      ViewPlan plan =
          ViewPlan.of(block, outputs, spec.sequenceColumn(), spec.step(), names, context.oracle());
      if (zones.inResult(plan.block())) {
        throw new NotUnderstood("it computes on an aggregate or a group that has a time zone");
      }
      checkReading(plan);
      for (Relation base : bases) {
        if (base instanceof ViewVersion view
            && !view.view().plan().map(ViewPlan::isRepeatable).orElse(false)) {
          fullRefreshReason = "the changes of " + view.view().name() + " cannot be told row by row";
        }
      }
      if (ViewRules.refreshMode(spec) == RefreshMode.FULL) {
        fullRefreshReason = "its 'refresh.mode' is 'full'";
      }
      return plan;
    } catch (NotUnderstood e) {
      fullRefreshReason = e.reason();
      return null;
    }
  }

  private void checkReading(ViewPlan plan) {
    String reading =
        plan.reading()
            .sql("(" + snapshot.select(Scan.EMPTY, plan.layout().columns()) + ")", outputs);
    if (!context.oracle().describe(reading).equals(outputs)) {
      throw new NotUnderstood("its partial results would not give the query's types");
    }
  }

  private Base record(Relation base, @Nullable ViewPlan plan) {
    TableName name = base.table().name();
    List<BaseColumn> columns = new ArrayList<>();
    List<Column> stored = snapshot.version(base.table()).definition().schema().columns();
    for (ResultColumn column : base.columns()) {
      boolean used =
          plan == null
              ? reads.trees().stream()
                  .anyMatch(tree -> tree.readsUnnamedColumns() || tree.mentions(column.name()))
              : plan.fields()
                  .anyMatch(
                      field ->
                          field.name().equals(column.name())
                              && plan.inputs().get(field.source()).name().equals(name));
      int id = base instanceof ViewVersion ? columns.size() : stored.get(columns.size()).id();
      columns.add(new BaseColumn(id, column.name(), column.type(), used));
    }
    return new Base(name.schema(), name.name(), base.table().id(), columns);
  }

  private Relation base(TableName name) {
    return bases.stream().filter(base -> base.table().name().equals(name)).findAny().orElseThrow();
  }

  private Partitioning partitioning(ViewKey key, IntFunction<String> storedName) {
    UnaryOperator<List<String>> stored =
        names -> {
          List<Integer> positions =
              names.isEmpty()
                  ? key.outputs()
                  : names.stream()
                      .map(name -> ViewKey.position(spec, outputs, name, "PARTITION BY"))
                      .toList();
          if (positions.isEmpty()) {
            throw spec.refusal("PARTITION BY needs a PRIMARY KEY");
          }
          for (int position : positions) {
            if (!key.outputs().contains(position)) {
              throw spec.refusal(
                  "partition column "
                      + outputs.get(position).name()
                      + " must be part of the PRIMARY KEY");
            }
          }
          return positions.stream().map(storedName::apply).distinct().toList();
        };
    return new Partitioning(
        spec.hashLevels().stream()
            .map(level -> new HashLevel(stored.apply(level.columns()), level.partitions()))
            .toList(),
        spec.rangeColumns() == null
            ? null
            : new RangeLevel(stored.apply(spec.rangeColumns()), List.of(RangePartition.UNBOUNDED)),
        List.of());
  }
}
