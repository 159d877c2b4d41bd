package dev.tarn.lake.catalog;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.store.Documents;
import dev.tarn.core.table.TableName;
import dev.tarn.lake.io.Json;
import dev.tarn.lake.io.StoredFormat;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Tarn's own records in a REST catalog, as the properties of one table without rows.
 *
 * <p>The protocol cannot compare and set a property, but it can a branch. So every change also
 * moves the main branch to a new empty snapshot, and fails if another change has moved it first.
 */
final class RestRecords implements Documents {
  static final Namespace NAMESPACE = Namespace.of("tarn_catalog");

  private static final TableIdentifier TABLE = TableIdentifier.of(NAMESPACE, "records");
  private static final String FORMAT_KEY = "tarn.format";
  private static final int FORMAT = 1;
  private static final String PREFIX = "tarn.record.";
  private static final int ATTEMPTS = 100;

  private final RestClient client;

  RestRecords(RestClient client) {
    this.client = client;
    TableMetadata table = client.load(TABLE).orElseGet(this::create).current();
    StoredFormat.check(
        "The catalog's table " + TABLE, table.propertyAsInt(FORMAT_KEY, FORMAT), FORMAT);
  }

  private TableOperations create() {
    client.createNamespace(NAMESPACE);
    client.createNamespace(Namespace.of(TableName.DEFAULT_SCHEMA));
    try {
      client.run(
          (catalog, context) ->
              catalog
                  .buildTable(
                      context,
                      TABLE,
                      new Schema(NestedField.optional(1, "none", Types.IntegerType.get())))
                  .withProperty(FORMAT_KEY, Integer.toString(FORMAT))
                  .withProperty(TableProperties.FORMAT_VERSION, "2")
                  .withProperty(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "20")
                  .withProperty(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true")
                  .withProperty(TableProperties.GC_ENABLED, "false")
                  .create());
    } catch (TarnException e) {
      // Another machine may have been quicker.
      return client.load(TABLE).orElseThrow(() -> e);
    }
    return load();
  }

  @Override
  public Optional<String> get(String kind, String name) {
    return Optional.ofNullable(list(kind).get(name));
  }

  @Override
  public Map<String, String> list(String kind) {
    return of(kind, load().current());
  }

  @Override
  public boolean replace(
      String kind, String name, @Nullable String expected, @Nullable String text) {
    AtomicBoolean replaced = new AtomicBoolean();
    change(
        kind,
        texts -> {
          replaced.set(Objects.equals(texts.get(name), expected));
          if (replaced.get()) {
            texts.compute(name, (same, old) -> text);
          }
        });
    return replaced.get();
  }

  /** Changes the texts of one kind at once. The edit runs again whenever another got in first. */
  synchronized void change(String kind, Consumer<Map<String, String>> edit) {
    for (int attempt = 1; ; attempt++) {
      TableOperations table = load();
      TableMetadata base = table.current();
      Map<String, String> before = of(kind, base);
      Map<String, String> after = new TreeMap<>(before);
      edit.accept(after);
      if (after.equals(before)) {
        return;
      }
      TableMetadata next = successor(base, kind, before, after);
      try {
        client.run((catalog, context) -> table.commit(base, next));
        return;
      } catch (TarnException e) {
        if (load().current().snapshot(next.currentSnapshot().snapshotId()) != null) {
          return;
        }
        if (!RestClient.is(e, CommitFailedException.class) || attempt == ATTEMPTS) {
          throw e;
        }
        LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(attempt * 10_000_000L));
      }
    }
  }

  private static TableMetadata successor(
      TableMetadata base, String kind, Map<String, String> before, Map<String, String> after) {
    Map<String, String> set = new HashMap<>();
    after.forEach(
        (name, text) -> {
          if (!text.equals(before.get(name))) {
            set.put(prefix(kind) + encode(name), text);
          }
        });
    ObjectNode snapshot =
        Json.object()
            .put("snapshot-id", UUID.randomUUID().getLeastSignificantBits() & Long.MAX_VALUE)
            .put("sequence-number", base.nextSequenceNumber())
            .put("timestamp-ms", Math.max(System.currentTimeMillis(), base.lastUpdatedMillis()))
            .put("manifest-list", base.location() + "/metadata/none.avro");
    snapshot.putObject("summary").put("operation", DataOperations.APPEND);
    // A few stay, so that a writer whose answer was lost can see whether it got in.
    List<Snapshot> old = base.snapshots().subList(0, Math.max(0, base.snapshots().size() - 16));
    TableMetadata.Builder next =
        TableMetadata.buildFrom(base)
            .setBranchSnapshot(
                SnapshotParser.fromJson(snapshot.toString()), SnapshotRef.MAIN_BRANCH)
            .setProperties(set)
            .removeProperties(
                before.keySet().stream()
                    .filter(name -> !after.containsKey(name))
                    .map(name -> prefix(kind) + encode(name))
                    .collect(Collectors.toSet()));
    return next.removeSnapshots(old).build();
  }

  private TableOperations load() {
    return client
        .load(TABLE)
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.STORAGE_FAILED,
                    "The catalog has lost %s, which holds Tarn's plain views and accounts: restore it",
                    TABLE));
  }

  private static Map<String, String> of(String kind, TableMetadata table) {
    String prefix = prefix(kind);
    Map<String, String> texts = new TreeMap<>();
    table
        .properties()
        .forEach(
            (key, text) -> {
              if (key.startsWith(prefix)) {
                texts.put(
                    URLDecoder.decode(key.substring(prefix.length()), StandardCharsets.UTF_8),
                    text);
              }
            });
    return texts;
  }

  private static String prefix(String kind) {
    return PREFIX + encode(kind) + "/";
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, StandardCharsets.UTF_8);
  }
}
