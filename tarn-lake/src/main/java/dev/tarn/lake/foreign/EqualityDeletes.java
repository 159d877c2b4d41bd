package dev.tarn.lake.foreign;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.core.scan.ScanPart;
import dev.tarn.core.table.Column;
import dev.tarn.lake.deletes.DeleteCache;
import dev.tarn.lake.io.TableFolder;
import dev.tarn.lake.layout.Partition;
import dev.tarn.lake.rows.Cells;
import dev.tarn.lake.rows.Rows;
import dev.tarn.lake.rows.ScanReader;
import dev.tarn.lake.state.DataEntry;
import dev.tarn.lake.state.Manifests;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Turns a snapshot's equality deletes into positions, by reading the compared columns of the data
 * files. A delete removes the equal rows of older files in its partition, or of all older files if
 * its spec has no partitions. NULL equals NULL.
 */
final class EqualityDeletes {
  private static final RoaringBitmap NONE = new RoaringBitmap();
  private static final Partition EVERYWHERE = new Partition(-1, List.of());

  private final ForeignHead head;
  private final Map<Partition, List<DeleteFile>> byScope = new HashMap<>();
  // The shared cache may drop an entry at any time, and this must not resolve file by file then.
  private final Map<String, RoaringBitmap> resolved = new ConcurrentHashMap<>();

  EqualityDeletes(ForeignHead head, List<Manifests.Listed> files) {
    this.head = head;
    for (Manifests.Listed listed : files) {
      Partition partition = listed.partition();
      byScope
          .computeIfAbsent(
              head.metadata().spec(partition.specId()).isUnpartitioned() ? EVERYWHERE : partition,
              unused -> new ArrayList<>())
          .add((DeleteFile) listed.file());
    }
  }

  /** What decides a data file's result: the file, its age, and the deletes that apply to it. */
  record Question(String location, long sequence, Set<String> deletes) {}

  Question applyingTo(DataEntry entry) {
    return new Question(
        entry.location(),
        entry.file().dataSequenceNumber(),
        scopes(entry)
            .flatMap(scope -> applying(scope, entry))
            .map(DeleteFile::location)
            .collect(Collectors.toSet()));
  }

  RoaringBitmap positions(DataEntry entry) {
    if (byScope.isEmpty()) {
      return NONE;
    }
    if (!resolved.containsKey(entry.location())) {
      resolve(List.of(entry));
    }
    return requireNonNull(resolved.get(entry.location()));
  }

  synchronized void resolve(Collection<DataEntry> entries) {
    if (byScope.isEmpty()) {
      return;
    }
    DeleteCache cache = head.warehouse().deletes();
    List<DataEntry> open = new ArrayList<>();
    for (DataEntry entry : entries) {
      RoaringBitmap known =
          resolved.computeIfAbsent(
              entry.location(),
              unused -> {
                Question question = applyingTo(entry);
                return question.deletes().isEmpty() ? NONE : cache.derived(question);
              });
      if (known == null) {
        open.add(entry);
      }
    }
    Map<String, RoaringBitmap> found = new HashMap<>();
    open.forEach(entry -> found.put(entry.location(), new RoaringBitmap()));
    for (Partition scope : open.stream().flatMap(this::scopes).distinct().toList()) {
      List<DataEntry> inScope =
          open.stream()
              .filter(entry -> scope.equals(EVERYWHERE) || entry.partition().equals(scope))
              .toList();
      DataEntry oldest =
          Collections.min(
              inScope, Comparator.comparing(entry -> entry.file().dataSequenceNumber()));
      applying(scope, oldest)
          .collect(Collectors.groupingBy(DeleteFile::equalityFieldIds))
          .forEach((ids, deletes) -> match(columns(ids), deletes, inScope, found));
    }
    for (DataEntry entry : open) {
      RoaringBitmap positions = requireNonNull(found.get(entry.location()));
      cache.putDerived(applyingTo(entry), positions);
      resolved.put(entry.location(), positions);
    }
  }

  private void match(
      List<Column> columns,
      List<DeleteFile> deletes,
      List<DataEntry> entries,
      Map<String, RoaringBitmap> found) {
    Map<List<@Nullable Object>, Long> deletedAt = new HashMap<>();
    TableFolder folder = head.folder();
    ScanReader reader = head.warehouse().reader();
    reader.read(
        deletes.stream()
            .map(
                file ->
                    new ScanPart.ParquetFile(
                        folder.resolve(file.location()),
                        file.recordCount(),
                        NONE,
                        folder.origin(file, Map.of())))
            .toList(),
        columns,
        chunk -> {
          for (int row = 0; row < chunk.rows().size(); row++) {
            deletedAt.merge(
                values(chunk.rows(), row),
                deletes.get(chunk.part(row)).dataSequenceNumber(),
                Math::max);
          }
        });
    reader.read(
        entries.stream().map(entry -> entry.without(NONE)).toList(),
        columns,
        chunk -> {
          for (int row = 0; row < chunk.rows().size(); row++) {
            Long sequence = deletedAt.get(values(chunk.rows(), row));
            DataEntry entry = entries.get(chunk.part(row));
            if (sequence != null && sequence > entry.file().dataSequenceNumber()) {
              requireNonNull(found.get(entry.location())).add(chunk.position(row));
            }
          }
        });
  }

  private static List<@Nullable Object> values(Rows rows, int row) {
    List<@Nullable Object> values = new ArrayList<>(rows.cells().size());
    for (Cells column : rows.cells()) {
      values.add(column.get(row));
    }
    return values;
  }

  private Stream<Partition> scopes(DataEntry entry) {
    return Stream.of(EVERYWHERE, entry.partition()).filter(byScope::containsKey);
  }

  private Stream<DeleteFile> applying(Partition scope, DataEntry entry) {
    return byScope.getOrDefault(scope, List.of()).stream()
        .filter(delete -> delete.dataSequenceNumber() > entry.file().dataSequenceNumber());
  }

  // A column that has been dropped since still counts, in the last type that it had.
  private List<Column> columns(List<Integer> ids) {
    List<Column> columns = new ArrayList<>();
    for (int id : ids) {
      Column column =
          Stream.concat(head.metadata().schemas().stream(), Stream.of(head.metadata().schema()))
              .map(schema -> schema.asStruct().field(id))
              .filter(Objects::nonNull)
              .reduce((earlier, later) -> later)
              .flatMap(ForeignShape::column)
              .orElseThrow(
                  () ->
                      new TarnException(
                          ErrorCode.UNSUPPORTED_FORMAT,
                          "Cannot read %s: its equality deletes compare %s, which is nested or of a type"
                              + " that Tarn lacks. Rewrite the table's files in the engine that owns it",
                          head.name(),
                          Objects.requireNonNullElse(
                              head.metadata().schema().findColumnName(id), "field " + id)));
      columns.add(new Column(id, "field " + id, column.type(), true, column.defaultValue()));
    }
    return columns;
  }
}
