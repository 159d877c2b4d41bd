package dev.tarn.ingest.changelog;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonText;
import dev.tarn.ingest.record.Name;
import dev.tarn.ingest.record.NodeKind;
import dev.tarn.ingest.record.RecordException;
import dev.tarn.ingest.record.Template;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Gives a row's nodes the types and values that its Kafka Connect schema describes. */
final class ConnectSchema {
  private static final Name FIELDS = Name.of("fields");
  private static final Name FIELD = Name.of("field");
  private static final int MAX_PLANS = 256;

  private final Map<Place, List<Step>> plans = new HashMap<>();

  /** A row among records that all have the same schema, and their fields at the same nodes. */
  private record Place(Template template, int row) {}

  private record Step(int node, ConnectField field) {}

  /** Applies the schema of one of an envelope's fields. */
  void applyToField(InputRecord record, int envelope, Name name, int row) {
    if (envelope != InputRecord.NONE && record.is(row, NodeKind.OBJECT)) {
      apply(record, envelope, row, () -> plan(record, structOf(record, envelope, name), row));
    }
  }

  void apply(InputRecord record, int struct, int row) {
    if (struct != InputRecord.NONE) {
      apply(record, struct, row, () -> plan(record, struct, row));
    }
  }

  private void apply(InputRecord record, int schema, int row, Supplier<List<Step>> plan) {
    Template template = record.templateOf(row);
    if (plans.size() == MAX_PLANS) {
      plans.clear();
    }
    List<Step> steps =
        template != null && template.isFixed(schema)
            ? plans.computeIfAbsent(new Place(template, row), unused -> plan.get())
            : plan.get();
    for (Step step : steps) {
      try {
        step.field().convert(record, step.node());
      } catch (NumberFormatException e) {
        throw misfit(record, step.node());
      } catch (RecordException e) {
        throw e.code() == ErrorCode.VALUE_UNAVAILABLE ? e : misfit(record, step.node());
      }
    }
  }

  private static int structOf(InputRecord record, int envelope, Name name) {
    return Arrays.stream(record.children(record.field(envelope, FIELDS)))
        .filter(field -> record.hasText(record.field(field, FIELD), name))
        .findFirst()
        .orElse(InputRecord.NONE);
  }

  private static List<Step> plan(InputRecord record, int struct, int row) {
    List<Step> steps = new ArrayList<>();
    for (int field : record.children(record.field(struct, FIELDS))) {
      int value = record.field(row, ConnectField.text(record, field, FIELD));
      try {
        if (value != InputRecord.NONE) {
          steps.add(new Step(value, new ConnectField(record, field)));
        }
      } catch (NumberFormatException e) {
        throw misfit(record, value);
      }
    }
    return steps;
  }

  private static RecordException misfit(InputRecord record, int value) {
    return RecordException.invalid(
        "The field %s holds %s, which its schema does not allow",
        record.name(value), JsonText.shown(record, value));
  }
}
