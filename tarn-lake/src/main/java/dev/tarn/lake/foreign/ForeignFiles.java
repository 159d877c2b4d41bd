package dev.tarn.lake.foreign;

import static java.util.Objects.requireNonNull;

import dev.tarn.core.error.ErrorCode;
import dev.tarn.core.error.TarnException;
import dev.tarn.lake.state.DataEntry;
import dev.tarn.lake.state.FileDiff;
import dev.tarn.lake.state.FileSet;
import dev.tarn.lake.state.Manifests;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The data files of another engine's snapshot, with all of its deletes as positions. */
final class ForeignFiles implements FileDiff.End {
  private final ForeignHead head;
  private final FileSet files;
  private final EqualityDeletes equality;

  /** Refuses files that Tarn cannot read. */
  ForeignFiles(ForeignHead head, List<Manifests.Listed> listed) {
    Map<Boolean, List<Manifests.Listed>> byEquality =
        listed.stream()
            .collect(
                Collectors.partitioningBy(
                    each -> each.file().content() == FileContent.EQUALITY_DELETES));
    List<Manifests.Listed> equalities = requireNonNull(byEquality.get(true));
    equalities.forEach(each -> FileSet.checkFormat(head.name(), each.file()));
    this.head = head;
    this.files =
        FileSet.of(
            head.name(),
            head.folder(),
            requireNonNull(byEquality.get(false)).stream()
                .map(each -> withPartitionValues(head, each))
                .toList());
    this.equality = new EqualityDeletes(head, equalities);
  }

  @Override
  public Map<String, DataEntry> data() {
    return files.data();
  }

  /**
   * Works out the equality deletes of many files at once, which costs much less than one by one.
   */
  void prepare(Collection<DataEntry> entries) {
    equality.resolve(entries);
  }

  @Override
  public RoaringBitmap deleted(DataEntry entry) {
    RoaringBitmap positions =
        head.warehouse().deletes().positions(head.folder(), entry.location(), entry.deletes());
    RoaringBitmap matched = equality.positions(entry);
    return matched.isEmpty() ? positions : RoaringBitmap.or(positions, matched);
  }

  /** Whether a file of this snapshot has the same deletes as in another. */
  boolean hasSameDeletes(DataEntry entry, ForeignFiles other, DataEntry there) {
    return entry.hasSameDeletes(there)
        && equality.applyingTo(entry).equals(other.equality.applyingTo(there));
  }

  // Files that came from Hive leave out their partition columns, which only the manifest has.
  private static Manifests.Listed withPartitionValues(ForeignHead head, Manifests.Listed listed) {
    Map<Integer, Long> present = listed.file().columnSizes();
    Map<Integer, @Nullable Object> values = new HashMap<>();
    List<org.apache.iceberg.PartitionField> fields =
        head.metadata().spec(listed.partition().specId()).fields();
    for (int i = 0; i < fields.size(); i++) {
      int column = fields.get(i).sourceId();
      if (fields.get(i).transform().isIdentity()
          && (present == null || !present.containsKey(column))) {
        NestedField field = head.metadata().schema().asStruct().field(column);
        if (field != null && ForeignShape.column(field).isEmpty()) {
          throw new TarnException(
              ErrorCode.UNSUPPORTED_FORMAT,
              "Cannot read %s: its files may lack the partition column %s, whose type %s Tarn lacks. Rewrite them in the engine that owns it",
              head.name(),
              field.name(),
              field.type());
        }
        values.put(column, listed.partition().values().get(i));
      }
    }
    return values.isEmpty()
        ? listed
        : new Manifests.Listed(
            listed.file(),
            listed.partition(),
            listed.path(),
            head.folder().origin(listed.file(), values));
  }
}
