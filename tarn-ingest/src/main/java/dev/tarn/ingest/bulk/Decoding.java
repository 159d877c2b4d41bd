package dev.tarn.ingest.bulk;

import dev.tarn.core.store.TableWriter.Rejection;
import dev.tarn.core.table.TableDefinition;
import dev.tarn.core.table.TableName;
import dev.tarn.core.table.TableSchema;
import dev.tarn.ingest.destination.Failure;
import dev.tarn.ingest.destination.KeptRecord;
import dev.tarn.ingest.destination.RowDecoder;
import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.option.Option;
import dev.tarn.ingest.option.OptionValues;
import dev.tarn.ingest.record.Notices;
import dev.tarn.ingest.source.FilePart;
import dev.tarn.ingest.source.ReadFailures;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A run's rules for one table, in a form that travels to other machines. */
public record Decoding(
    TableName table, Map<String, String> properties, Map<Option, List<String>> typed) {

  /**
   * What reading a split came to.
   *
   * @param position where it ended, or null if a change needs the stored row, so that no split's
   *     rows may be committed
   * @param sources the tables that its log names
   */
  public record Report(
      @Nullable String position,
      List<String> sources,
      List<String> notices,
      Map<String, Long> warnings,
      long discarded) {}

  /** Passes on the changes of one split, which are the same at each reading. */
  public Report read(FilePart part, TableSchema schema, RowDecoder.Output output) {
    IngestOptions options = options();
    List<String> said = new ArrayList<>();
    Notices notices = new Notices(said::add);
    RowDecoder decoder =
        new RowDecoder(table, TableDefinition.of(schema, properties), options, notices);

    try {
      Optional<String> position =
          decoder.read(part.open(options), part.start(), part.end(), output);
      return new Report(
          position.orElse(null), decoder.sources(), said, notices.counts(), decoder.discarded());
    } catch (IOException e) {
      throw ReadFailures.of(part.name(), e);
    }
  }

  public Failure failure(KeptRecord record, Rejection rejection) {
    return new Failure(record, rejection.code(), RowDecoder.reason(rejection, options()));
  }

  IngestOptions options() {
    OptionValues values = new OptionValues();
    typed.forEach((option, given) -> values.set(option, given.toArray(String[]::new)));
    return IngestOptions.from(values);
  }
}
