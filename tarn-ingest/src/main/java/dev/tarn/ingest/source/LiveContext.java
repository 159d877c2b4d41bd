package dev.tarn.ingest.source;

import dev.tarn.ingest.option.IngestOptions;
import dev.tarn.ingest.record.Notices;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * What a live source is given.
 *
 * @param states reads the state entries of each table
 * @param folder where the warehouse lets sources keep files of their own
 */
public record LiveContext(
    Supplier<List<Map<String, String>>> states,
    Path folder,
    IngestOptions options,
    Notices notices,
    Function<String, Optional<String>> environment) {
  public Optional<String> variable(String name) {
    return environment.apply(name);
  }
}
