package dev.tarn.ingest.changelog;

import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonText;
import dev.tarn.ingest.record.Name;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads table names from records. While the name stays the same, so does the object. */
final class SourceTables {
  private @Nullable SourceTable last;
  private Name lastNamespace = Name.of("");
  private Name lastName = Name.of("");

  @Nullable SourceTable read(InputRecord record, int namespace, int name, boolean inSchema) {
    if (name == InputRecord.NONE || !record.kind(name).isText()) {
      return null;
    }
    boolean same =
        last != null
            && record.hasText(name, lastName)
            && (record.isMissingOrNull(namespace)
                ? last.namespace().isEmpty()
                : record.hasText(namespace, lastNamespace));
    if (!same) {
      last =
          new SourceTable(
              Objects.toString(JsonText.plainOrNull(record, namespace), ""),
              record.text(name),
              inSchema);
      lastNamespace = Name.of(last.namespace());
      lastName = Name.of(last.name());
    }
    return last;
  }
}
