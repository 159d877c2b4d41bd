package dev.tarn.ingest.changelog;

import dev.tarn.ingest.record.InputRecord;
import dev.tarn.ingest.record.JsonText;
import dev.tarn.ingest.record.Name;
import dev.tarn.ingest.record.NodeKind;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.UUID;

/** The forms in which Debezium says that a large PostgreSQL value did not change. */
final class Placeholders {
  private static final String TEXT = "__debezium_unavailable_value";
  private static final byte[] BYTES = TEXT.getBytes(StandardCharsets.US_ASCII);
  private static final Name PLAIN = Name.of(TEXT);
  private static final Name BASE64 = Name.of(Base64.getEncoder().encodeToString(BYTES));
  private static final Name HSTORE = Name.of("{\"" + TEXT + "\":\"" + TEXT + "\"}");
  private static final Name AS_UUID = Name.of(UUID.nameUUIDFromBytes(BYTES).toString());
  private static final String NUMBERS = Arrays.toString(BYTES).replace(" ", "");

  private Placeholders() {}

  static boolean isPlaceholder(InputRecord record, int node) {
    // Every field of every event comes here, so this part must stay small enough to be inlined.
    boolean couldBe =
        record.end(node) - record.start(node) >= BYTES.length
            || record.is(node, NodeKind.OBJECT)
            || record.is(node, NodeKind.ARRAY);
    return couldBe && spellsPlaceholder(record, node);
  }

  private static boolean spellsPlaceholder(InputRecord record, int node) {
    int first = record.firstChild(node);
    return switch (record.kind(node)) {
      case STRING ->
          record.hasText(node, PLAIN)
              || record.hasText(node, BASE64)
              || record.hasText(node, HSTORE);
      case OBJECT -> record.hasText(first, PLAIN) && record.hasName(first, PLAIN);
      case ARRAY ->
          record.hasText(first, PLAIN)
              || record.hasText(first, BASE64)
              || record.hasText(first, AS_UUID)
              || (record.children(node).length == BYTES.length
                  && JsonText.of(record, node).equals(NUMBERS));
      default -> false;
    };
  }
}
