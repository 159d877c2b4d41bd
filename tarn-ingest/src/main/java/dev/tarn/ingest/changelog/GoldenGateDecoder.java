package dev.tarn.ingest.changelog;

import dev.tarn.ingest.option.ChangeLogFormat;
import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonText;
import dev.tarn.ingest.record.Name;
import dev.tarn.ingest.record.NodeKind;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.Consumer;

/** Oracle GoldenGate's JSON. */
final class GoldenGateDecoder implements ChangeLog.Decoder {
  private static final Name OPERATION = Name.of("op_type");
  private static final String MISSING = "_isMissing";

  @Override
  public void decode(Change change, Consumer<Change> sink) {
    InputRecord record = change.record;
    int root = record.root();
    String operation = ChangeLog.operation(record, OPERATION, ChangeLogFormat.GOLDENGATE);
    String name = JsonText.plainOrNull(record, record.field(root, "table"));
    // A pluggable database comes before the schema.
    SourceTable table =
        name == null
            ? null
            : SourceTable.ofQualified(name.replaceFirst("^[^.]+\\.(?=[^.]+\\.)", ""));
    int before = withoutMissing(record, record.field(root, "before"));
    int after = withoutMissing(record, record.field(root, "after"));
    switch (operation.toUpperCase(Locale.ROOT)) {
      case "I", "INSERT" -> change.start(Action.LOGGED_INSERT, after, table);
      case "U", "UPDATE" ->
          change.start(Action.LOGGED_PARTIAL_UPDATE, after, table).before = before;
      case "D", "DELETE" -> change.start(Action.LOGGED_DELETE, before, table);
      case "T", "TRUNCATE" -> change.start(Action.TRUNCATE, InputRecord.NONE, table);
      default -> change.startUnsupported(operation, after, table);
    }
    change.key = record.field(root, "primary_keys");
    sink.accept(change);
  }

  /** Drops each column that is only there to be flagged as missing, and the flags. */
  private static int withoutMissing(InputRecord record, int image) {
    int[] fields = record.children(image);
    if (Arrays.stream(fields).noneMatch(field -> record.name(field).endsWith(MISSING))) {
      return image;
    }
    int row = record.add(NodeKind.OBJECT);
    for (int field : fields) {
      String name = record.name(field);
      if (!name.endsWith(MISSING) && !record.isTrue(record.field(image, name + MISSING))) {
        record.copy(field);
      }
    }
    record.close(row);
    return row;
  }
}
