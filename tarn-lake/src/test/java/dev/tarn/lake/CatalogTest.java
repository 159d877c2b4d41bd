package dev.tarn.lake;

import static dev.tarn.lake.TestWarehouse.assertSameRows;
import static dev.tarn.lake.TestWarehouse.define;
import static dev.tarn.lake.TestWarehouse.numbered;
import static dev.tarn.lake.TestWarehouse.row;
import static dev.tarn.lake.TestWarehouse.rows;
import static dev.tarn.lake.TestWarehouse.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.core.change.Operation;
import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.settings.Settings;
import dev.tarn.core.store.Commit;
import dev.tarn.core.store.Documents;
import dev.tarn.core.store.ErrorLog.ErrorRecord;
import dev.tarn.core.store.Maintenance;
import dev.tarn.core.store.PlainView;
import dev.tarn.core.store.QueryLog;
import dev.tarn.core.store.Store;
import dev.tarn.core.store.Table;
import dev.tarn.core.store.TableVersion;
import dev.tarn.core.store.TableWriter;
import dev.tarn.core.table.Partitioning;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.duckdb.DuckDb;
import dev.tarn.lake.catalog.Catalog;
import dev.tarn.lake.io.Disk;
import dev.tarn.lake.state.Tuning;
import dev.tarn.lake.state.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CatalogTest extends StoreTest {
  private static final TableDefinition SIMPLE = define("id INT key; v INT", Partitioning.NONE);

  @Test
  void namesMayHoldAnyCharacter() {
    TableName name = new TableName("../My 'Schema'", "a/b\\..%20?#é\n" + "x".repeat(300));
    warehouse.store.createSchema(name.schema());
    String columns = "a.b INT key; 1/é'\" STRING; file_row_number INT";
    Partitioning partitioning =
        new Partitioning(
            List.of(),
            null,
            List.of(new Partitioning.PartitionField(Partitioning.Transform.IDENTITY, "1/é'\"", 0)));
    try (TableWriter writer = warehouse.store.createOnCommit(name, define(columns, partitioning))) {
      write(writer, Operation.INSERT, List.of(row(1, "../x", 5)));
      writer.commit(Commit.of("test"));
    }
    warehouse.reopen();

    assertThat(warehouse.store.tables()).map(Table::name).containsExactly(name);
    try (TableVersion version = warehouse.store.table(name).orElseThrow().current();
        OtherEngine iceberg = new OtherEngine(warehouse.root, name)) {
      assertThat(rows(version)).containsExactly(row(1, "../x", 5)).isEqualTo(iceberg.rows());
    }
  }

  @Test
  void tablesAndViewsShareNamesInSchemas() {
    Store store = warehouse.store;
    TableName name = new TableName("s", "t");
    PlainView view = new PlainView(name, "SELECT 1", "public", List.of("a \"b\""));
    assertFails(() -> store.create(name, SIMPLE), ErrorCode.SCHEMA_NOT_FOUND, "schema s");
    store.createSchema("S");
    assertFails(() -> store.createSchema("s"), ErrorCode.ALREADY_EXISTS, "Schema s");

    long before = store.catalogVersion();
    store.putPlainView(view);
    assertThat(store.catalogVersion()).isGreaterThan(before);
    assertThat(store.plainViews()).containsExactly(view);
    assertFails(() -> store.create(name, SIMPLE), ErrorCode.ALREADY_EXISTS, "View s.t");
    assertFails(() -> store.dropSchema("s"), ErrorCode.OBJECT_IN_USE, "s.t");

    store.dropPlainView(name);
    String id = store.create(name, SIMPLE).id();
    assertFails(() -> store.putPlainView(view), ErrorCode.ALREADY_EXISTS, "Table s.t");
    store.drop(name);
    assertThat(store.create(name, SIMPLE).id()).isNotEqualTo(id);
    store.drop(name);
    store.dropSchema("s");
    assertThat(store.schemas()).containsExactly("public");
    assertThat(warehouse.root.resolve("tables")).isEmptyDirectory();
  }

  @Test
  void aTableThatIsNeverCommittedLeavesNothing() {
    try (TableWriter writer = warehouse.store.createOnCommit(TableName.of("t"), SIMPLE)) {
      write(writer, Operation.INSERT, numbered(0, 500, 1));
      assertThat(warehouse.store.tables()).isEmpty();
    }
    assertThat(warehouse.root.resolve("tables")).isEmptyDirectory();
  }

  @Test
  void aDroppedTableOutlastsItsLastReader() {
    Table table = warehouse.create(SIMPLE);
    warehouse.commit(Operation.INSERT, numbered(0, 500, 1));
    try (TableVersion version = table.current()) {
      warehouse.store.drop(table.name());
      assertSameRows(rows(version), numbered(0, 500, 1));
      assertFails(table::current, ErrorCode.TABLE_NOT_FOUND, "dropped");
    }
    warehouse.store.tick();
    assertThat(warehouse.root.resolve("tables")).isEmptyDirectory();
  }

  @Test
  void aCopiedWarehouseLeavesTheOriginalAlone() throws IOException {
    warehouse.create(SIMPLE);
    warehouse.commit(Operation.INSERT, numbered(0, 500, 1));
    warehouse.commit(Operation.DELETE, 0);
    try (TestWarehouse copy = new TestWarehouse(warehouse.copyTo(folder.resolve("copy")))) {
      copy.commit(Operation.UPDATE, numbered(1, 500, 2));
      copy.maintain(new Maintenance.Optimize());
      copy.maintain(new Maintenance.Vacuum());
      copy.assertBothRead(numbered(1, 500, 2));
    }
    warehouse.assertBothRead(numbered(1, 500, 1));
  }

  @Test
  void emptyFoldersNeedNotSurviveABackup() throws IOException {
    warehouse.create(SIMPLE);
    Files.delete(warehouse.folder("data"));
    Files.delete(warehouse.folder("_log"));
    warehouse.commit(Operation.INSERT, 1, 1);
    warehouse.assertBothRead(List.of(row(1, 1)));
  }

  @Test
  void ofTwoTablesOfOneNameTheFirstToCommitStays() {
    try (TableWriter late = warehouse.store.createOnCommit(TableName.of("t"), SIMPLE)) {
      write(late, Operation.INSERT, List.of(row(1, 1)));
      warehouse.create(SIMPLE);
      assertFails(() -> late.commit(Commit.of("test")), ErrorCode.ALREADY_EXISTS, "Table t");
    }
    assertThat(warehouse.rows()).isEmpty();
    assertThat(Disk.list(warehouse.root.resolve("tables"))).hasSize(1);
  }

  @Test
  void aFailedWriteEndsItsWriterAndChangesNothing() throws IOException {
    warehouse.create(SIMPLE);
    warehouse.commit(Operation.INSERT, numbered(0, 200, 1));
    Path data = warehouse.folder("data");
    try (TableWriter writer = warehouse.table().writer()) {
      write(writer, Operation.UPDATE, numbered(0, 200, 2));
      Path away = Files.move(data, folder.resolve("away"));
      assertFails(
          () -> writer.commit(Commit.of("test")),
          ErrorCode.STORAGE_FAILED,
          "Cannot write",
          data.toString());
      Files.move(away, data);
      assertThatThrownBy(() -> writer.commit(Commit.of("test"))).hasMessageContaining("has failed");
    }
    warehouse.commit(Operation.DELETE, 0);
    warehouse.assertBothRead(numbered(1, 200, 1));
  }

  @Test
  void anErrorRecordReadAgainReplacesItsEntry() {
    ErrorRecord first = new ErrorRecord(null, "f", "1", 1, "C", "first", "a\0b", Instant.EPOCH);
    ErrorRecord again = new ErrorRecord(null, "f", "1", 1, "C", "again", "a\0b", Instant.EPOCH);
    ErrorRecord other = new ErrorRecord("t", "f", "1", 1, "C", "other", "{}", Instant.EPOCH);
    warehouse.store.errors().add(List.of(first, again, other));
    warehouse.reopen();
    assertThat(warehouse.store.errors().records()).containsExactly(again, other);
    warehouse.store.errors().remove(List.of(first));
    assertThat(warehouse.store.errors().records()).containsExactly(other);
  }

  @Test
  void aLateLookAtADroppedTableGivesItsSuccessorNoSecondHandle() {
    LakeTable dropped = (LakeTable) warehouse.create(SIMPLE);
    TableName name = dropped.name();
    Warehouse shared = dropped.editor().loader().warehouse();
    Catalog.Entry late = shared.catalog().table(name).orElseThrow();
    warehouse.store.drop(name);
    warehouse.create(SIMPLE);
    Catalog.Entry current = shared.catalog().table(name).orElseThrow();

    TableHandles handles =
        new TableHandles(
            shared, loader -> new LakeTable(loader, Runnable::run, table -> Optional.empty()));
    LakeTable first = handles.of(name, current).orElseThrow();
    assertThat(handles.of(name, late).orElseThrow().id()).isEqualTo(dropped.id());
    assertThat(handles.of(name, current)).containsSame(first);
  }

  @Test
  void viewHitsOutliveTheQueryLog() {
    QueryLog.Entry routed =
        new QueryLog.Entry(Instant.EPOCH, "q", "public", 0.5, 1, Map.of("id", "v"), null, null);
    QueryLog.Entry failed =
        new QueryLog.Entry(Instant.EPOCH, "r", "public", 1.5, 0, Map.of(), "CODE", "rita");
    warehouse.store.queries().add(List.of(routed, routed));
    assertThat(warehouse.store.queries().entries()).containsExactly(routed, routed);
    warehouse.store.queries().add(Collections.nCopies(9999, failed));
    warehouse.reopen();
    assertThat(warehouse.store.queries().entries()).hasSize(10_000).startsWith(routed, failed);
    assertThat(warehouse.store.queries().viewHits()).isEqualTo(Map.of("id", 2L));
  }

  @Test
  void newerFormatsAreRefusedByName() throws SQLException {
    warehouse.create(SIMPLE);
    try (OtherEngine iceberg = new OtherEngine(warehouse)) {
      iceberg.table.updateProperties().set("tarn.definition", "{\"format\": 2}").commit();
    }
    warehouse.reopen();
    assertFails(warehouse::rows, ErrorCode.UNSUPPORTED_FORMAT, "Table t has format 2", "upgrade");

    try (Connection catalog =
        DriverManager.getConnection("jdbc:sqlite:" + warehouse.root.resolve("catalog.db"))) {
      catalog.createStatement().execute("PRAGMA user_version = 2");
    }
    assertFails(warehouse::reopen, ErrorCode.UNSUPPORTED_FORMAT, "catalog.db has format 2");
  }

  @Test
  void documentsChangeOnlyFromTheExpectedText() {
    Documents documents = warehouse.store.documents();
    assertThat(documents.replace("user", "b", null, "1")).isTrue();
    assertThat(documents.replace("user", "b", null, "2")).isFalse();
    assertThat(documents.replace("user", "b", null, null)).isFalse();
    assertThat(documents.replace("user", "b", "2", "3")).isFalse();
    assertThat(documents.replace("user", "b", "1", "3")).isTrue();
    assertThat(documents.replace("user", "a", null, "4")).isTrue();
    assertThat(documents.replace("other", "a", null, "5")).isTrue();
    assertThat(documents.replace("other", "a", "4", null)).isFalse();
    assertThat(documents.replace("other", "a", "5", null)).isTrue();
    warehouse.reopen();
    assertThat(warehouse.store.documents().list("user"))
        .containsExactly(Map.entry("a", "4"), Map.entry("b", "3"));
    assertThat(warehouse.store.documents().get("other", "a")).isEmpty();
  }

  @Test
  void theIndexOfATableThatAnotherProcessDroppedIsFreed() {
    AtomicLong heapLeft =
        ((LakeTable) warehouse.create(SIMPLE))
            .editor()
            .loader()
            .warehouse()
            .indexBudget()
            .heapLeft();
    long unused = heapLeft.get();
    for (boolean replaced : List.of(true, false)) {
      warehouse.commit(Operation.INSERT, numbered(0, 200, 1));
      assertThat(heapLeft.get()).isLessThan(unused);
      try (TestWarehouse other = new TestWarehouse(warehouse.root)) {
        other.store.drop(TableName.of("t"));
        if (replaced) {
          other.create(SIMPLE);
          assertThat(warehouse.rows()).isEmpty();
        }
      }
      warehouse.store.tick();
      assertThat(heapLeft.get()).isEqualTo(unused);
    }
  }

  @Test
  void theSchemasOfSystemTablesTakeNoOthers() {
    for (String schema : List.of("SYS", "pg_catalog", "information_schema", "_tarn")) {
      assertFails(
          () -> warehouse.store.createSchema(schema), ErrorCode.NOT_SUPPORTED, "Tarn's own");
      assertFails(
          () -> warehouse.store.create(new TableName(schema, "t"), SIMPLE),
          ErrorCode.NOT_SUPPORTED,
          "Tarn's own");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "catalog.uri, jdbc:postgresql://me:hush@127.0.0.1/db",
    "catalog.uri, jdbc:postgresql://me:hush?x@127.0.0.1/db",
    "catalog.uri, mysql://127.0.0.1/db?password=hush",
    "catalog.uri, jdbc:postgresql://127.0.0.1:port/db?user=me@corp&password=hush",
    "s3.endpoint, https://key:hush/x@127.0.0.1:9000",
    "storage.location, s3://key:hush@bucket/x"
  })
  void aRefusedSettingShowsNoSecret(String key, String value) {
    try (DuckDb duck = DuckDb.open(folder)) {
      assertThatThrownBy(
              () ->
                  LakeStore.open(
                      folder.resolve("other"),
                      duck,
                      Tuning.defaults(),
                      Settings.of(Map.of(key, value)),
                      null))
          .isInstanceOf(TarnException.class)
          .hasMessageNotContaining("hush");
    }
  }
}
