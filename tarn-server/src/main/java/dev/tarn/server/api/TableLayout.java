package dev.tarn.server.api;

import dev.tarn.core.store.StoredFile;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a table's files hold. Rows and deletes that are still in its log are not counted.
 *
 * @param parts one for each bucket of each partition
 */
record TableLayout(List<Part> parts) {

  /**
   * The files of one bucket in one partition.
   *
   * @param rows those in the data files, deleted ones too
   */
  record Part(
      String partition, @Nullable Integer bucket, long files, long rows, long deleted, long bytes) {

    Part plus(Part other) {
      return new Part(
          partition,
          bucket,
          files + other.files,
          rows + other.rows,
          deleted + other.deleted,
          bytes + other.bytes);
    }
  }

  static TableLayout of(List<StoredFile> files) {
    Map<List<@Nullable Object>, Part> parts = new HashMap<>();
    for (StoredFile file : files) {
      boolean data = file.content() == StoredFile.Content.DATA;
      parts.merge(
          Arrays.asList(file.partition(), file.bucket()),
          new Part(
              file.partition(),
              file.bucket(),
              1,
              data ? file.recordCount() : 0,
              data ? 0 : file.recordCount(),
              file.sizeBytes()),
          Part::plus);
    }
    return new TableLayout(
        parts.values().stream()
            .sorted(
                Comparator.comparing(Part::partition)
                    .thenComparing(part -> Objects.requireNonNullElse(part.bucket(), -1)))
            .toList());
  }

  Part total() {
    return parts.stream().reduce(new Part("", null, 0, 0, 0, 0), Part::plus);
  }
}
