package dev.tarn.lake.layout;

import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.jspecify.annotations.Nullable;

/** The files that share a partition spec and its values. */
public record Partition(int specId, List<@Nullable Object> values) {
  public static Partition of(ContentFile<?> file, PartitionSpec spec) {
    List<@Nullable Object> values = new ArrayList<>();
    for (int i = 0; i < spec.fields().size(); i++) {
      Object value = file.partition().get(i, Object.class);
      values.add(value instanceof CharSequence text ? text.toString() : value);
    }
    return new Partition(spec.specId(), values);
  }

  public StructLike toStruct(PartitionSpec spec) {
    GenericRecord struct = GenericRecord.create(spec.partitionType());
    for (int i = 0; i < values.size(); i++) {
      struct.set(i, values.get(i));
    }
    return struct;
  }
}
